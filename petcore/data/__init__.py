"""A data set in memory, the form in which it is stored, and the sets that PET Lab brings."""
