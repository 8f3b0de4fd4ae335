"""Logs in every format, each read as the same stream of lines that JSON Lines gives."""
