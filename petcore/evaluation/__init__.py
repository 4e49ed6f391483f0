"""The registry of metrics, and the ways of binning probabilities."""
