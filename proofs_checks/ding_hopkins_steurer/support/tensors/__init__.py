"""Exact quantities, checks and sampled trials that the claims about tensors share."""
