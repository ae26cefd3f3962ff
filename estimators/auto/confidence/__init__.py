"""For each row, the chance that its sign is right."""
