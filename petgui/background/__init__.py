"""The threads and child processes that keep work off the GUI thread."""
