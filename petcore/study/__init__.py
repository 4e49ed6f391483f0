"""A study: its plan, its records, and the options that make one."""
