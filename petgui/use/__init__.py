"""The Use step: a model's card and explanations, a case to try, and new rows to score."""
