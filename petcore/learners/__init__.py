"""The registry of learners, their settings, and what they are given to train on."""
