"""What the pipe and the HTTP server share: turns, changes and saved dialogues, as plain JSON."""
