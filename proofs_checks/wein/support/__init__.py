"""The formulas, trials and literal definitions that only the slides' claims need."""
