"""Cards that ask for what they show, and keep it fresh."""
