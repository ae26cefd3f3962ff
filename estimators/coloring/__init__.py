"""Color coding."""
