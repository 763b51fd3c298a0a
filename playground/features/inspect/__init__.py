"""What a request looks like to the model, and why an instruction in it fails."""
