"""An author's tools: find a world's problems before play, and sort its aliases."""
