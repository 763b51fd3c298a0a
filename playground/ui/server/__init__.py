"""What surrounds the pages on the web server: the cookie, the access code, uploads and start-up."""
