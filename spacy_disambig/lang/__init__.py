"""What is known about a language, and the one normaliser that names and input share."""
