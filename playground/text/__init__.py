"""Rules about text, each defined once for every layer above."""
