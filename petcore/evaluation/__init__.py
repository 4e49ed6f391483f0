"""Measures of predictions: the paper's metrics and those that reviewers ask for, each from class counts."""
