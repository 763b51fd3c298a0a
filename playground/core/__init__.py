"""The glossary's types and the errors. Everything else is built on these; they import nothing of ours."""
