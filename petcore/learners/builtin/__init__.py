"""The learners that come with PET Lab."""
