"""Exact evaluation of any family, by Möbius inversion.

`mobius` turns a family into a signed sum of tensor `networks`; `factoring` turns that into a `program`; `planning`
gives it a `schedule` at a given n; `execution` runs it on `kernels`, in `rounded` or `modular` arithmetic.
`layout` says where sorts and data sets lie, and `walks` writes programs for walks of any length directly.
`outliers` is a shortcut past a few wild entries, and `evaluation` chooses the arithmetic for each item.
"""

from .planning import Plan, plan

__all__ = ["Plan", "plan"]
