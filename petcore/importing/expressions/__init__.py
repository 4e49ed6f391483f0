"""The small language of `--where`, `--derive` and `--match`. It is parsed into plain data, and never executed."""
