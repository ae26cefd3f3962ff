"""The options that describe the data, read as the library's keywords."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from sympy import Expr, Symbol, sqrt

from estimators import Family, Model
from verify.symbolic.targets import product_of_roots

from . import models, notation


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user typed. In every formula, `n` stands for the dimension."""

    model: str
    n: str | None
    lam: str | None
    snr: str | None
    prior: str | None
    noise: str | None
    center: str | None = None
    scale: str | None = None
    null: str | None = None
    target: str | None = None
    x: str | None = None
    at: str | None = None
    channels: str | None = None

    def __post_init__(self) -> None:
        if self.lam is not None and self.snr is not None:
            raise ValueError("give --lam or --snr, not both")

    @staticmethod
    def among(given: Mapping[str, Any]) -> "Options":
        """Those among a command's arguments."""
        return Options(**{field.name: given[field.name] for field in fields(Options) if field.name in given})

    @property
    def is_short(self) -> bool:
        """Whether `lam` with a prior or a fixed x describes the data, with no need of a model object."""
        others = self.noise, self.center, self.scale, self.null, self.target
        return self.model in models.SHORT_NAMES and all(option is None for option in others)

    @cached_property
    def sizes(self) -> Any:
        return None if self.n is None else notation.sizes(self.n)

    @property
    def size_symbols(self) -> list[Symbol]:
        """The symbols that --n gives as sizes, and those in the multiplicities of --x."""
        listed = self.sizes.values() if isinstance(self.sizes, dict) else self.sizes
        symbols = {size for size in (listed if isinstance(listed, Iterable) else [listed]) if isinstance(size, Symbol)}
        if self.x is not None and isinstance(spike := notation.spike(self.x), dict):
            symbols |= {symbol for count in spike.values() for symbol in count.free_symbols}
        return sorted(symbols, key=str)

    @property
    def places(self) -> tuple[str, ...] | None:
        return None if self.at is None else tuple(notation.items(self.at))

    def keywords(self, family: Family) -> tuple[dict[str, Any], dict[str, Any]]:
        """The keywords of a family's moments, planted and null."""
        if self.channels is not None and (self.is_short or self.models(family.order)[0].channels == 1):
            raise ValueError(f"--channels needs a model with two graphs, such as correlated-graphs, not {self.model}")
        if self.is_short:
            short = self._short_keywords()
            return short, short | {"lam": 0}
        model, null = self.models(family.order)
        shared = {"n": self.sizes, "at": self.places}
        planted = shared | {"model": model}
        if self.target is not None:
            planted["target"] = notation.target(self.target, family.roots)
        elif self.model in models.SHORT_NAMES and family.roots:
            planted["target"] = product_of_roots
        return planted, shared | {"model": null}

    def models(self, order: int | None = None) -> tuple[Model, Model]:
        """The model and its null, with their entries shifted and scaled alike."""
        if self.x is not None:
            raise ValueError(
                "--x goes only with the models additive and binary, and without --noise, --center, --scale, --null "
                "and --target: give a --prior instead"
            )
        lam = self.lam if self.snr is None else notation.formula(self.snr) / sqrt(Symbol("n"))
        model, null = models.model_and_null(self.model, order, lam=lam, prior=self.prior, noise=self.noise)
        if self.snr is not None and len(model.sorts) > 1:
            raise ValueError(f"{model} has several sizes, so --snr is ambiguous: give --lam")
        if self.null is not None:
            null, _ = models.model_and_null(self.null, model.order)
        if self.center is None and self.scale is None:
            return model, null
        center, scale = notation.formula(self.center or "0"), notation.formula(self.scale or "1")
        return model.centered(center, scale), null.centered(center, scale)

    def _short_keywords(self) -> dict[str, Any]:
        size = Symbol("n") if self.sizes is None else self.sizes
        if not isinstance(size, Expr):
            raise ValueError(f"the model {self.model} has one size, so --n cannot be {self.n!r}")

        def at_size(value: Any) -> Any:
            if isinstance(value, dict):
                return {at_size(key): at_size(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(at_size, value))
            if hasattr(value, "subs") and not size.has(Symbol("n")):
                return value.subs(Symbol("n"), size)
            return value

        spike = None if self.x is None else at_size(notation.spike(self.x))
        if spike is not None and self.n is None:
            size = sum(spike.values()) if isinstance(spike, dict) else notation.formula(str(len(spike)))
        strength = notation.formula(self.lam or "lam") if self.snr is None else notation.formula(self.snr)
        return {
            "n": size,
            "lam": at_size(strength) if self.snr is None else at_size(strength) / sqrt(size),
            "prior": None if self.prior is None else at_size(models.law(self.prior)),
            "x": at_size(spike),
            "at": None if self.places is None else tuple(map(notation.formula, self.places)),
            "model": self.model,
        }
