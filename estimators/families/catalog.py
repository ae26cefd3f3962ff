"""The families of Ding, Hopkins and Steurer, "Estimating Rank-One Spikes from Heavy-Tailed Noise"."""

from functools import lru_cache

from ..core.inputs import integer
from ..core.limits import TooLarge
from .family import Family
from .layers import Layers

MOST_LENGTH = 1000  # beyond what any route can evaluate or take moments of
MOST_SLOTS = 30_000  # order * length * width; beyond it, even the number of copies is slow to write down


def checked_length(length: int, name: str = "length", minimum: int = 1) -> int:
    if integer(name, length, minimum) > MOST_LENGTH:
        raise TooLarge(f"{name} must be at most {MOST_LENGTH}, not {length}; a length near log n is enough")
    return int(length)


def _sizes(order: int, length: int, width: int) -> tuple[int, int, int]:
    order, length, width = integer("order", order, minimum=2), checked_length(length), integer("width", width)
    if order * length * width > MOST_SLOTS:
        raise TooLarge(f"order * length * width must be at most {MOST_SLOTS:,}: use a smaller width or length")
    return order, length, width


def walk(length: int) -> Family:
    """Self-avoiding walks between two roots (Definition 1.5).

    Parameters
    ----------
    length : int
        The number of edges.

    Returns
    -------
    Family
        An unordered family with two roots, whose value is a matrix.

    Examples
    --------
    >>> walk(3).size(10)
    56
    """
    return _chain(checked_length(length), closed=False)


def cycle(length: int) -> Family:
    """Cycles, each counted once.

    Parameters
    ----------
    length : int
        The number of edges, at least 3.

    Returns
    -------
    Family
        An unordered family without roots, whose value is a number.

    Examples
    --------
    >>> cycle(4).size(4)
    3
    """
    return _chain(checked_length(length, "the length of a cycle", minimum=3), closed=True)


@lru_cache(maxsize=256)
def _chain(length: int, closed: bool) -> Family:
    vertices = length if closed else length + 1
    family = Family([(t, (t + 1) % vertices) for t in range(length)], roots=() if closed else (0, length))
    family.name = f"{'cycle' if closed else 'walk'}({length})"
    return family


def tensor_detection(order: int, length: int, width: int = 1) -> Family:
    """The closed family of Definition B.5 (odd orders) or C.5 (even orders).

    Parameters
    ----------
    order : int
        The number of axes of the data, at least 2.
    length : int
        There are 2 * length levels at odd orders, and length levels at even ones; at least three in all.
    width : int, default 1
        The number of edges between one level and the next.

    Returns
    -------
    Family
        An ordered family without roots, whose value is a number.

    Examples
    --------
    >>> tensor_detection(3, 2).size(6)
    2880
    """
    order, length, width = _sizes(order, length, width)
    shortest = 2 if order % 2 else 3
    if length < shortest:
        raise ValueError(
            f"detection at order {order} needs length >= {shortest}: with fewer than three levels "
            "the closing layer can repeat an edge, so the polynomial is not multilinear"
        )
    blocks = (order // 2, order // 2 + 1) if order % 2 else (order // 2,)
    return _layered("tensor_detection", Layers(blocks * length, width, roots=0), length)


def tensor_recovery(order: int, length: int, width: int = 1) -> Family:
    """The open family of Definitions 3.1 and B.13 (odd orders) or C.9 (even orders).

    Parameters
    ----------
    order : int
        The number of axes of the data, at least 2.
    length : int
        There are 2 * length levels.
    width : int, default 1
        The number of edges between one level and the next. It must be odd.

    Returns
    -------
    Family
        An ordered family: with one root at odd orders, so that its value is a vector, and with two at even ones.

    Examples
    --------
    >>> tensor_recovery(3, 2).size(6)
    240
    """
    order, length, width = _sizes(order, length, width)
    if width % 2 == 0:
        raise ValueError(
            f"recovery needs an odd width, not {width}: the root fills one slot of the first layer "
            "and every other vertex of its level fills two"
        )
    first = order // 2
    if first % 2 == 0:  # the root's level takes an odd block
        first += 1 if order % 2 else -1
    roots = 1 if order % 2 else 2
    return _layered("tensor_recovery", Layers((first, order - first) * length, width, roots), length)


@lru_cache(maxsize=256)
def _layered(name: str, layers: Layers, length: int) -> Family:
    wide = f", width={layers.width}" if layers.width > 1 else ""
    return Family.from_layers(layers, f"{name}({layers.order}, {length}{wide})")
