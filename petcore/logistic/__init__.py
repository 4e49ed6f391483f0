"""Log odds, and the logistic regression that the learners and the measures share."""
