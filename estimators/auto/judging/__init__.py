"""What held-out entries say of a direction: its scores, the choice among several, and the evidence of a spike."""
