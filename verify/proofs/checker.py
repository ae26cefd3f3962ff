"""Checks a polynomial certificate, with the standard library alone: `python checker.py FILE.json`.

A certificate holds `integers` and `reals` (names), `where` and `goal` (comparisons), a `witness` that meets `where`,
and `arguments`, one for each of `cases`. A term is an integer, a name, ["+", ...], ["*", ...] or
["^", term, integer]. A comparison is [">=", a, b], [">", a, b] or ["=", a, b]. An argument changes variables and splits
cases until the signs of the coefficients settle the matter; `Case.after` has its moves.
"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from math import gcd, lcm, prod
from operator import add, or_
from pathlib import Path
from typing import Any

Poly = dict[tuple[int, ...], Any]  # from exponents to a nonzero rational coefficient
Fact = tuple[Poly, bool]  # this polynomial is at least 0; and whether it is more than 0
MOST_WORK = 2_000_000  # products of two terms, for one certificate


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def total(*polys: Poly) -> Poly:
    sums: Poly = defaultdict(int)
    for poly in polys:
        for exponents, coefficient in poly.items():
            sums[exponents] += coefficient
    return {exponents: coefficient for exponents, coefficient in sums.items() if coefficient}


def scaled(factor: Any, poly: Poly) -> Poly:
    return {exponents: factor * coefficient for exponents, coefficient in poly.items() if factor}


def primitive(poly: Poly) -> Poly:
    """Its positive multiple with coprime integer coefficients."""
    multiple = lcm(*(coefficient.denominator for coefficient in poly.values()))
    divisor = gcd(*(coefficient.numerator for coefficient in poly.values()))
    return {exponents: coefficient * multiple // divisor for exponents, coefficient in poly.items()}


def in_powers_of(x: int, poly: Poly) -> list[Poly]:
    """The coefficients of 1, x, x², ..., where x is the variable with this number."""
    parts: list[Poly] = [{} for _ in range(1 + max((exponents[x] for exponents in poly), default=0))]
    for exponents, coefficient in poly.items():
        parts[exponents[x]][(*exponents[:x], 0, *exponents[x + 1 :])] = coefficient
    return parts


def flipped(x: int, poly: Poly) -> Poly:
    """The polynomial at 1/x, times the power of x that clears the fractions."""
    degree = len(in_powers_of(x, poly)) - 1
    return {(*e[:x], degree - e[x], *e[x + 1 :]): coefficient for e, coefficient in poly.items()}


class Ring:
    """Polynomials in named variables. It remembers all that it has divided by."""

    def __init__(self, names: list[str]) -> None:
        require(len(set(names)) == len(names), "two variables have one name")
        self.names, self.work = names, 0
        self.one: Poly = {(0,) * len(names): 1}
        self.variables: list[Poly] = [{tuple(int(name == x) for name in names): 1} for x in names]
        self.divisors: list[Poly] = []

    def product(self, *polys: Poly) -> Poly:
        result, *others = polys or (self.one,)
        for poly in others:
            self.work += 1 + len(result) * len(poly)
            require(self.work <= MOST_WORK, "the polynomials are too large")
            result = total(*({tuple(map(add, e, f)): a * b for f, b in result.items()} for e, a in poly.items()))
        return result

    def substituted(self, x: int, value: Poly, poly: Poly) -> Poly:
        result: Poly = {}
        for part in reversed(in_powers_of(x, poly)):  # Horner's rule
            result = total(self.product(result, value), part)
        return result

    def fraction(self, term: Any) -> tuple[Poly, Counter[int]]:
        """A term as its numerator, and the power of each of `divisors` in its denominator."""
        if type(term) in (int, str):
            return scaled(term, self.one) if type(term) is int else self.variables[self.names.index(term)], Counter()
        if term[0] == "^":
            (top, bottom), power = self.fraction(term[1]), abs(term[2])
            require(type(term[2]) is int and power <= MOST_WORK, "an exponent must be a modest integer")
            if term[2] < 0:
                self.divisors += [] if top in self.divisors else [top]
                top, bottom = self._expanded(bottom), Counter([self.divisors.index(top)])
            return self.product(*[top] * power), Counter({d: power * count for d, count in bottom.items()})
        parts = [self.fraction(part) for part in term[1:]]
        if term[0] == "*":
            return self.product(*(top for top, _ in parts)), sum((bottom for _, bottom in parts), Counter())
        require(term[0] == "+", f"there is no operation {term[0]!r}")
        common = reduce(or_, (bottom for _, bottom in parts))  # the highest power of each divisor
        return total(*(self.product(top, self._expanded(common - bottom)) for top, bottom in parts)), common

    def _expanded(self, powers: Counter[int]) -> Poly:
        return self.product(*(self.divisors[d] for d in powers.elements()))

    def facts(self, comparison: list[Any]) -> list[Fact]:
        """What a comparison says, where no divisor is 0: top / bottom has the sign of top · bottom."""
        relation, left, right = comparison
        top, bottom = self.fraction(["+", left, ["*", -1, right]])
        poly = self.product(top, *(self.divisors[d] for d, power in bottom.items() if power % 2))
        return {">=": [(poly, False)], ">": [(poly, True)], "=": [(poly, False), (scaled(-1, poly), False)]}[relation]


@dataclass(frozen=True)
class Case:
    """The goal is to follow from the facts. The variables with the numbers in `integers` are integers."""

    ring: Ring
    integers: frozenset[int]
    facts: list[Fact]
    goal: Fact

    def is_integer(self, poly: Poly) -> bool:
        """Whether it is always an integer, given that its coefficients are."""
        return all(x in self.integers for exponents in poly for x, power in enumerate(exponents) if power)

    def assuming(self, *facts: Fact) -> "Case":
        known = list(self.facts)
        for poly, strict in ((primitive(poly), strict) for poly, strict in facts):
            rounds = strict and self.is_integer(poly)  # a positive integer is at least 1
            known.append((primitive(total(poly, scaled(-1, self.ring.one))), False) if rounds else (poly, strict))
        return Case(self.ring, self.integers, known, self.goal)

    def is_evident(self, poly: Poly, strict: bool) -> bool:
        """Whether no term can be negative, and if `strict`, one is positive."""
        positive = [(x, True) in self.facts for x in self.ring.variables]
        signed = [(x, False) in self.facts or known for x, known in zip(self.ring.variables, positive, strict=True)]
        if any(c < 0 or any(power % 2 and not signed[x] for x, power in enumerate(e)) for e, c in poly.items()):
            return False
        return not strict or any(all(positive[x] for x, power in enumerate(e) if power) for e in poly)

    def is_settled(self) -> bool:
        """Whether the goal is evident, or else a fact is evidently false."""
        return self.is_evident(*self.goal) or any(self.is_evident(scaled(-1, p), not s) for p, s in self.facts)

    def after(self, move: str, x: int, detail: Any) -> list["Case"]:
        """The cases that together imply this one, after a move on the variable x."""
        require(x >= 0 and move in ("split", "zero", "invert", "solve"), "there is no such variable or move")
        variable, at_zero = self.ring.variables[x], partial(self.ring.substituted, x, {})
        if move == "split":  # x < detail, or x ≥ detail
            excess = total(variable, scaled(-Fraction(detail), self.ring.one))
            return [self.assuming((scaled(-1, excess), True)), self.assuming((excess, False))]
        if move == "zero":  # x ≥ 0 and x ≤ 0
            require((variable, False) in self.facts and (scaled(-1, variable), False) in self.facts, "x need not be 0")
            return [self._changed(x, at_zero)]
        if move == "invert":  # x ≥ 0 is 0, or one over a new x > 0
            require(self.is_evident(variable, False), "x may be negative")
            return [self._changed(x, at_zero), self._changed(x, partial(flipped, x)).assuming((variable, True))]
        fact, _ = self.facts[detail]  # "solve": this fact is slope · x + rest, and its value becomes the new x
        rest, slope = in_powers_of(x, fact)
        require(list(slope) == list(self.ring.one), "that fact cannot be solved for x")
        old_x = scaled(1 / Fraction(*slope.values()), total(variable, scaled(-1, rest)))
        return [self._changed(x, partial(self.ring.substituted, x, old_x), is_integer=self.is_integer(fact))]

    def _changed(self, x: int, change: Any, is_integer: bool = False) -> "Case":
        *facts, goal = [(primitive(change(poly)), strict) for poly, strict in [*self.facts, self.goal]]
        return Case(self.ring, self.integers | {x} if is_integer else self.integers - {x}, [], goal).assuming(*facts)

    def follows(self, argument: list[Any]) -> bool:
        """An argument is [], or a move, its variable and its detail, and then an argument for each case."""
        if not argument:
            return self.is_settled()
        return all(case.follows(rest) for case, rest in zip(self.after(*argument[:3]), argument[3:], strict=True))


def cases(certificate: dict[str, Any]) -> list[Case]:
    """All that needs an argument: that the square of each divisor of the goals is positive, and the goals."""
    ring = Ring(certificate["integers"] + certificate["reals"])
    goals = [fact for comparison in certificate["goal"] for fact in ring.facts(comparison)]
    defined = [(ring.product(divisor, divisor), True) for divisor in ring.divisors]
    known = [fact for comparison in certificate["where"] for fact in ring.facts(comparison)]
    integers = frozenset(range(len(certificate["integers"])))
    return [Case(ring, integers, [], goal).assuming(*known) for goal in defined + goals]


def check(certificate: dict[str, Any]) -> None:
    """Raise ValueError unless `where` can be met, and implies that every goal is defined and true."""
    first, *_ = every = cases(certificate)
    point = [Fraction(certificate["witness"][name]) for name in first.ring.names]
    require(all(point[x].denominator == 1 for x in first.integers), "the witness has a fraction for an integer")
    for poly, strict in [*first.facts, *((first.ring.product(d, d), True) for d in first.ring.divisors)]:
        value = sum(coefficient * prod(map(pow, point, exponents)) for exponents, coefficient in poly.items())
        require(value > 0 if strict else value >= 0, "the witness does not meet the hypotheses")
    require(all(case.follows(a) for case, a in zip(every, certificate["arguments"], strict=True)), "a case is open")


if __name__ == "__main__":
    check(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
