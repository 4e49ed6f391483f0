"""The look of the window, and the few parts that every page is made of."""
