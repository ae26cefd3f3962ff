"""`method="auto"`: the best estimate available, with no tuning, and with what is needed to judge it."""
