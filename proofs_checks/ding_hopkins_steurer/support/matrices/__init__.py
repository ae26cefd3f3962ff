"""Exact quantities and random draws that the claims about matrices share."""
