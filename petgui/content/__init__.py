"""What the cards show, worked out in child processes. Only `messages` is light enough for the window to import."""
