"""From a file or a DataFrame to a data set, with a notice for each guess."""
