"""The HTTP server. Its modules need the `server` extra, so the command line imports them late."""
