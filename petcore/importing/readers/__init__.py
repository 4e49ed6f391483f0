"""One reader for each kind of source. Each gives a `Table` and guesses nothing about what its columns mean."""
