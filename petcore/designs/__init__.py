"""The ways of splitting rows into training and test sets."""
