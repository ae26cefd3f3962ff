"""The formulas, trials and literal algorithms that only this paper's claims need."""
