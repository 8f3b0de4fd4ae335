"""The features: the evidence for and against each candidate."""
