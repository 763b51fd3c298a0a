"""Chat's logic: edits to the list, examples, payloads and the table of turns."""
