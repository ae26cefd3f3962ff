"""Every public function and class has a NumPy-style docstring, true to its signature, with an example that runs."""

import doctest
import inspect
import sys
from importlib import import_module

import pytest
from numpydoc.docscrape import NumpyDocString

PACKAGES = ("estimators", "verify", "verify.harness")


def public():
    for package in map(import_module, PACKAGES):
        for name in package.__all__:
            if callable(thing := getattr(package, name)):
                yield pytest.param(thing, id=f"{package.__name__}.{name}")


def parameters_of(thing):
    """The public names in the signature. An exception that only inherits its constructor has none."""
    if inspect.isclass(thing) and issubclass(thing, BaseException) and not inspect.isfunction(thing.__init__):
        return []
    return [name for name in inspect.signature(thing).parameters if not name.startswith("_")]


def faults(thing):
    """What the docstring lacks."""
    sections = NumpyDocString(inspect.cleandoc(thing.__doc__ or ""))
    found = [] if "".join(sections["Summary"]).strip() else ["no summary"]

    entries = sections["Parameters"]
    if inspect.isclass(thing) and not entries:  # a result, which users read and do not build
        entries = sections["Attributes"]
    documented = [name.strip(" *\\") for entry in entries for name in entry.name.split(",")]
    expected = parameters_of(thing)
    found += [f"{name} is not documented" for name in expected if name not in documented]
    if entries is sections["Parameters"]:  # attributes may also be properties
        found += [f"{name} is not in the signature" for name in documented if name not in expected]
    found += [f"{entry.name} has no description" for entry in entries if not entry.desc]

    if not inspect.isclass(thing) and not (sections["Returns"] or sections["Yields"]):
        found.append("no Returns")
    if not any(line.lstrip().startswith(">>>") for line in sections["Examples"]):
        found.append("no example")
    return found


def failed_examples(thing):
    """What doctest says of the examples that fail, run among the names of their module."""
    names = dict(vars(sys.modules[thing.__module__]))
    examples = doctest.DocTestParser().get_doctest(thing.__doc__ or "", names, thing.__name__, None, 0)
    said = []
    doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(examples, out=said.append)
    return "".join(said)


@pytest.mark.parametrize("thing", list(public()))
def test_a_public_name_is_documented(thing):
    assert faults(thing) == []
    assert failed_examples(thing) == ""


def test_the_check_finds_each_fault():
    def mean(family, *, n=None, **keywords):
        """The mean.

        Parameters
        ----------
        family : Family
        lam : float
            A keyword that the signature hides.
        **keywords
            Anything.
        """

    assert faults(mean) == [
        "n is not documented",
        "lam is not in the signature",
        "family has no description",
        "no Returns",
        "no example",
    ]
    mean.__doc__ = ">>> 1 + 1\n3"
    assert "Failed example" in failed_examples(mean)
