"""Proofs for all values of the symbols, with certificates that can be rechecked.

`proving` decides a relation. `encoding` turns it into a statement about polynomials, for which `shifting` looks for a
certificate that `checker` accepts, and `solver` asks z3 otherwise. `points` looks for counterexamples. `processes` and
`recurrences` reduce an induction to such statements. This file imports nothing, so that rechecking needs no sympy.
"""
