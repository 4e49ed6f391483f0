"""A fitted learner, and what can be done with one."""
