"""Shapes of pairs of copies, and exact moments of any family.

A route (`shape`, `subsets`, `chains` or `layered`) classes the pairs of copies into a census of `overlaps`, which
depends on the family alone. `totals` sums a census for given n, lam and spike, and `algebra` writes out the result.
Those are the fast routes, for rank one. `planted` serves any family in any model, and `questions` chooses.
`classes` gives the moments of single shapes in both ways. Names load on first use; `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
