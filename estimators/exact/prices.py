"""What each network would cost to compute, given those that are computed already."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from .networks import Network, Split, estimate, splits, unlabelled

_Way = tuple[float, int, int]  # the cost of a last step, and the numbers of its two operands
_NOTHING = 0  # the number that stands for the second operand of a square, which is free


class Prices:
    """The cheapest way down through the splits of each network. Transposes share a number, and so a price."""

    def __init__(self) -> None:
        self._numbers: dict[Network, int] = {}
        self._prices = [0.0]
        self._forms: dict[int, Network] = {}
        self._ways: dict[int, list[_Way]] = {}
        self._uses: dict[int, list[tuple[int, _Way]]] = defaultdict(list)  # what each network is an operand of

    def of(self, net: Network) -> float:
        """What one more network would cost."""
        return self._prices[self._number(net)]

    def of_split(self, split: Split) -> float:
        return self._of_way(self._way(split))

    def set_free(self, net: Network) -> None:
        """Note that a network is computed, which makes cheaper whatever can use it."""
        self._lower(self._number(net), 0.0)

    def shared_parts(self, nets: Iterable[Network], sharers: float) -> list[Network]:
        """The edges, and the networks that at least `sharers` of these go through when computed most cheaply."""

        @cache
        def parts(number: int) -> set[int]:
            if not self._ways.get(number):  # an edge, or nothing
                return set()
            _, first, second = min(self._ways[number], key=self._of_way)
            return {number} | parts(first) | parts(second)

        uses = Counter(part for net in nets for part in parts(self._number(net)))
        edges = [form for number, form in self._forms.items() if not self._ways[number]]
        return edges + [self._forms[part] for part, count in uses.items() if count >= sharers]

    def _number(self, net: Network) -> int:
        if (number := self._numbers.get(net)) is None:
            form = unlabelled(net)[0]
            number = self._numbers[net] = self._numbers.get(form) or self._enter(form)
        return number

    def _enter(self, form: Network) -> int:
        ways = list(dict.fromkeys(map(self._way, splits(form)))) if len(form.edges) > 1 else []
        number = self._numbers[form] = len(self._prices)
        self._prices.append(min(map(self._of_way, ways)) if ways else estimate(form)[0])
        self._forms[number], self._ways[number] = form, ways
        for way in ways:
            for operand in way[1:]:
                self._uses[operand].append((number, way))
        return number

    def _way(self, split: Split) -> _Way:
        first, second = sorted([self._number(split.factor), self._number(split.rest)])
        return split.cost, first, second if second != first else _NOTHING

    def _of_way(self, way: _Way) -> float:
        cost, first, second = way
        return cost + self._prices[first] + self._prices[second]

    def _lower(self, number: int, price: float) -> None:
        if price < self._prices[number]:
            self._prices[number] = price
            for user, way in self._uses[number]:
                self._lower(user, self._of_way(way))
