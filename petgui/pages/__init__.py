"""The pages. Each is a headline above some cards."""
