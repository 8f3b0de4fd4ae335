"""Vectors for what words mean: "couch" is near "sofa". Optional, and only ever evidence."""
