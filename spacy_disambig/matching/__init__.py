"""From phrases to the entities that their words allow. Words rule out here; context only ranks, later."""
