"""Gradient-boosted trees on histograms."""
