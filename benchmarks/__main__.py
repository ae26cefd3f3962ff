"""`python -m benchmarks [NAME ...]`: measure on an idle machine and print Markdown. Exits 1 if a target is missed."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

from .measure import Row

HELPERS = "__main__", "measure", "noises", "gibbs", "survey_inputs"  # modules without rows


def target(row: Row) -> str:
    bounds = [f"{sign} {bound:.3g}" for sign, bound in (("≥", row.at_least), ("≤", row.at_most)) if bound is not None]
    return ", ".join(bounds) + ("" if row.met else " **missed**")


def main(names: list[str]) -> int:
    known = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.name not in HELPERS]
    if unknown := set(names) - set(known):
        print(f"there is no benchmark {min(unknown)!r}: choose from {', '.join(known)}", file=sys.stderr)
        return 2
    missed = 0
    for name in names or known:
        print(f"\n### {name}\n\n| job | measured | target | detail |\n| --- | --- | --- | --- |", flush=True)
        for row in import_module(f"benchmarks.{name}").rows():
            missed += not row.met
            value = f"{row.value:,.0f}" if abs(row.value) >= 100 else f"{row.value:.3g}"
            print(f"| {row.job} | {value} {row.unit} | {target(row)} | {row.detail} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
