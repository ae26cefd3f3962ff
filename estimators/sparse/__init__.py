"""Exact evaluation on sparse data, from the same Möbius terms as on dense data.

`data` checks the input, and `terms` writes a family as a polynomial in connected networks. `program` turns those into
steps on vectors, which `schedule` orders and `execution` runs, on the `levels` of a graph and in `arithmetic` that is
rounded or modular. `values` puts the polynomial together again, and `operator` serves two or more roots.
"""

from .operator import SparseValue

__all__ = ["SparseValue"]
