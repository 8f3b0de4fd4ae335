"""Decide how a turn is read: which words of a phrase refer, and which phrases qualify others."""
