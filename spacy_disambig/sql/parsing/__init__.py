"""Parse whole SQL statements just far enough to know each name's job and what it can see.

What the grammar does not have is an error, never a guess, and such text is left as it was typed.
"""
