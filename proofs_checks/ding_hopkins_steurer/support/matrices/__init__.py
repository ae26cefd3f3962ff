"""Exact quantities and sampled trials that the claims about matrices share."""
