"""Understand a reply to "which one?": a label, a place in the list, or words that are true of only some options."""
