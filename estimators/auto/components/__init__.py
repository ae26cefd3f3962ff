"""Several directions in a matrix or a table."""
