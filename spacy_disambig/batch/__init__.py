"""Whole logs: reading them, annotating them turn by turn, and writing the result."""
