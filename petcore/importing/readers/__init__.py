"""One reader for each kind of source. Each gives a `RawTable` and guesses nothing about what its columns mean."""
