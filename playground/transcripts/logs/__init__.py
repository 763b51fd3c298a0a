"""Other programs' logs, read as the calls that they made. Each format is one file in formats/."""
