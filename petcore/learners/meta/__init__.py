"""What can be done around any learner."""
