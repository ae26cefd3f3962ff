"""Sweeps: methods x noise x n x snr x trials, into a tidy table and plots."""
