"""The power of n in an expression, as a function of the symbols that stand in its exponents.

`cells` is exact convex geometry, and `space` reads the symbols and their ranges. `pieces` finds the leading term on
each cell. `formula` writes the result with Max and Min, `diagram` lists it by regions, and `plot` draws those.
"""
