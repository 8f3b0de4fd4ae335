"""Benchmarks. They make their own worlds and logs, and are not part of the installed package."""
