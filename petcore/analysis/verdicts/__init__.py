"""What the evidence shows, decided once. Every sentence, badge and table that judges a model is drawn from these."""
