"""Components that more than one page uses."""
