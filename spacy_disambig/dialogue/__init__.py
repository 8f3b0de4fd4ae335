"""What carries over from mention to mention and from turn to turn, and the questions that doubt leads to."""
