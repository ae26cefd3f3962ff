"""Entries whose variances differ, given or estimated."""
