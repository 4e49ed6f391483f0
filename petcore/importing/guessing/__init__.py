"""What a table's cells mean: numbers, dates, categories, identifiers and the outcome."""
