"""Models that work without PET Lab: one plain form of any model, and the files that are written from it."""
