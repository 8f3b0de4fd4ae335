"""Make a world from what another system already holds."""
