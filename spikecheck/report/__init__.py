"""A run's results as a page, and its errata as a letter."""
