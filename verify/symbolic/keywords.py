"""Reads the keywords that moments and shapes share: as those of the fast routes, or as a model's `Expectations`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from sympy import Dummy, Integer, expand

from estimators.families import Family
from estimators.families.terms import is_weight
from estimators.models.arithmetic import Arithmetic
from estimators.models.latents import Discrete, Moments
from estimators.models.model import VERTEX, Model, Powers, Sorts
from estimators.models.parameters import every_kind
from estimators.models.signals import Spiked

from .planted.reading import Reading
from .setting import SHORT_NAMES, Setting, Spike
from .targets import Target, product_of_roots

if TYPE_CHECKING:
    from .planted.expectations import Expectations

Keywords = dict[str, Any]  # n, lam, prior, x and at

_PROBES = (Integer(-1), Integer(0), Integer(1))  # symbols pass a test such as x == y without a word, and numbers do not


def check_one_model(model: Model | str, target: Target | None, keywords: Keywords) -> None:
    given = [name for name in ("lam", "prior", "x") if keywords[name] is not None]
    if isinstance(model, Model) and given:
        raise ValueError(f"give either a model object or {given[0]}=, not both: {model} holds its own parameters")
    if not isinstance(model, Model) and target is not None:
        raise ValueError("target= goes with a model object, such as model=Spiked(lam)")


def short_form(
    families: Sequence[Family], model: Model | str, target: Target | None, keywords: Keywords
) -> Keywords | None:
    """The keywords of `Setting.of`, if the fast routes serve these families, this model and this target."""
    if any(family.unusual for family in families):
        return None
    if not isinstance(model, Model):
        return {**keywords, "model": model}
    name = next((name for name, kind in SHORT_NAMES.items() if type(model) is kind), None)
    law = model.latents.get(VERTEX)
    if name is None or isinstance(law, tuple) or model.order != families[0].order:
        return None
    if any(_repeats_a_vertex(family) for family in families):
        return None
    reading = Reading(model, keywords["n"])
    if target is not None and not is_product(target, reading, (VERTEX,) * families[0].roots):
        return None
    if isinstance(model, Spiked) and [reading.moment(model.noise, k, "noise") for k in (1, 2)] != [0, 1]:
        return None
    prior = reading.prior(law, "prior").source if isinstance(law, Discrete) else law
    size = reading.size(VERTEX)
    names_the_sort = keywords["at"] is not None and set(np.ravel(keywords["at"])) == {VERTEX}
    return {
        "n": reading.users_symbols.get(size) if keywords["n"] is None else size,
        "lam": model.lams[0] if isinstance(model, Spiked) else model.lam,  # type: ignore[attr-defined]
        "prior": prior.given if isinstance(prior, Moments) else prior,
        "at": None if names_the_sort else keywords["at"],
        "model": name,
    }


def expectations_of(
    families: Sequence[Family], model: Model | str, target: Target | None, keywords: Keywords
) -> "Expectations":
    """The general route's means of these families. A short name brings its own target."""
    from .planted.expectations import Expectations  # which loads numba

    first, n, at = families[0], keywords["n"], keywords["at"]
    if not isinstance(model, Model):
        setting = Setting.of(first.roots, first.order, model=model, **keywords)
        if setting.diagonal:
            raise ValueError(f"the roots of {first} are distinct, so they cannot be at {at}")
        if isinstance(setting.spike, Spike):
            model = FixedSpike(setting.model(setting.lam, order=first.order), setting.spike)
            n, at = model.sizes, tuple(map(str, setting.spike.roots))
        else:
            model = setting.model(setting.lam, Moments(setting.moment), order=first.order)
            n, target = setting.n, product_of_roots
    root_sorts = sorts_of_roots(families, model, at)
    return Expectations(model, n, root_sorts=root_sorts, ordered=first.ordered, target=target)


class FixedSpike(Model):
    """A model of rank one given its x: it has a sort for each value of x."""

    def __init__(self, base: Model, spike: Spike) -> None:
        counts = Counter(dict(spike.others))
        counts.update(spike.roots)
        self.base, self.order, self.name = base, base.order, f"{base} with a fixed x"
        self.sizes = {str(value): count for value, count in counts.items()}
        self.latents = {str(value): Discrete({value: 1}) for value in counts}

    @property
    def kinds(self) -> Sequence[Sorts]:
        return every_kind(self.sorts, self.order)

    def entry_moment(self, powers: Powers, kind: Sorts, latents: Sequence[Any], arithmetic: Arithmetic) -> Any:
        return self.base.entry_moment(powers, self.base.kinds[0], latents, arithmetic)


def _repeats_a_vertex(family: Family) -> bool:
    if family.layers:
        return family.layers.width > 1 and family.roots > 0
    return any(len(set(edge)) < len(edge) for template, _ in family.factored for edge in template.edges)


def is_product(target: Target, reading: Reading, root_sorts: Sorts) -> bool:
    """Whether a target is the product of the roots' latents: at all their values if those are few, else on symbols."""
    supports = [reading.support(reading.model.latents[sort]) for sort in root_sorts]
    values = [[value for value, _ in support] if support else [Dummy(), *_PROBES] for support in supports]
    if not all(is_weight(value) for value in chain(*values)):
        return False
    try:
        return all(expand(target(*map(reading.originals.written, x)) - prod(x)) == 0 for x in product(*values))
    except (TypeError, LookupError, ArithmeticError):  # the general route says what is wrong, if anything is
        return False


def sorts_of_roots(families: Sequence[Family], model: Model, at: Any) -> Sorts:
    roots = families[0].roots
    stated = {family.root_sorts for family in families if family.root_sorts is not None}
    if at is not None:
        places = tuple(map(str, at if isinstance(at, Iterable) and not isinstance(at, str) else [at]))
        if len(places) != roots:
            raise ValueError(f"at needs a place for each of the {roots} roots, but is {at}")
        if len(model.sorts) > 1 or set(places) <= set(model.sorts):
            stated.add(places)
        elif len(set(places)) < roots:  # they are indices, and with one sort all distinct ones are alike
            raise ValueError(f"the roots are distinct, so they cannot be at {at}")
    if len(stated) > 1:
        raise ValueError(f"the roots are given different sorts: {' and '.join(map(str, sorted(stated)))}")
    if not stated and roots and len(model.sorts) > 1:
        example = (model.sorts * roots)[:roots]
        raise ValueError(f"{model} has several sorts, so those of the roots must be stated, as in at={example}")
    sorts = stated.pop() if stated else model.sorts[:1] * roots
    if unknown := set(sorts) - set(model.sorts):
        raise ValueError(f"a root has the sort {min(unknown)!r}, but {model} has only {model.sorts}")
    return sorts
