"""The outline of a hyperedge: a patch with an arm to each of its slots, which keeps clear of every other vertex.

Points are complex numbers, and lengths are in pixels.
"""

from cmath import phase
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.inputs import Array

_CLEARANCE = 10  # between a patch and the center of a vertex that it does not hold
_HUB_ROOM = 13  # between a hub and any vertex, or another hub
_FORK = 7  # between the tips of two arms to one vertex
_SHIFTS = sorted((complex(x, y) for x in range(-36, 37, 4) for y in range(-36, 37, 4)), key=abs)  # tried for a hub
_ALONG = np.linspace(0, 1, 25)[:, None]  # where an arm or a side is measured


@dataclass(frozen=True)
class Patch:
    """Arms from a hub to the tips. Each side is a cubic curve from one tip to the next, drawn toward the hub."""

    hub: complex
    tips: tuple[complex, ...]  # in their order around the hub

    def points(self) -> Array:
        """Points along the sides and the arms."""
        t, tips = _ALONG, np.array(self.tips) - self.hub
        sides = (1 - t) ** 3 * tips + t**3 * np.roll(tips, -1)
        return self.hub + np.concatenate([sides, t * tips]).ravel()


def patch(edge: Sequence[int], place: Mapping[int, complex], hubs: Sequence[complex], corner: complex) -> Patch:
    """The patch nearest the edge's center that has room, or else the one with the most.

    `hubs` are those of the patches drawn so far, and the picture reaches from 0 to `corner`.
    """
    strangers = np.array([point for v, point in place.items() if v not in edge], dtype=complex)
    occupied = np.array([*place.values(), *hubs])
    center = sum(place[v] for v in edge) / len(edge)
    best, most_room = Patch(center, tuple(place[v] for v in edge)), 0.0
    for hub in (center + shift for shift in _SHIFTS):
        hub_room = np.abs(occupied - hub).min() / _HUB_ROOM
        if hub_room <= most_room or not (0 < hub.real < corner.real and 0 < hub.imag < corner.imag):
            continue
        tried = Patch(hub, _tips(edge, place, hub))
        room = min(hub_room, np.abs(tried.points()[:, None] - strangers).min(initial=np.inf) / _CLEARANCE)
        if room >= 1:
            return tried
        if room > most_room:
            best, most_room = tried, room
    return best


def _tips(edge: Sequence[int], place: Mapping[int, complex], hub: complex) -> tuple[complex, ...]:
    """A tip for each slot. Those of a vertex that fills several stand side by side."""
    tips = []
    for v, slots in Counter(edge).items():
        across = 1j * (place[v] - hub) / abs(place[v] - hub)
        tips += [place[v] + across * _FORK * (k - (slots - 1) / 2) / max(slots - 1, 1) for k in range(slots)]
    return tuple(sorted(tips, key=lambda tip: phase(tip - hub)))
