"""What the findings share: the exact moments, and the enumerations that witness them."""
