"""Labelled dialogues from a world alone. Nothing here runs the resolver, so its faults show up as misses."""
