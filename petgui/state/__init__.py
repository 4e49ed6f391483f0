"""What the window holds and remembers."""
