"""Checks of the suite itself: that it notices faults in the code, and that its verdicts do not depend on the seed."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
