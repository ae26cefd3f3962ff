"""Print pip constraints that hold every direct dependency to the lower bound that pyproject.toml states for it."""

import re
import tomllib
from pathlib import Path

REQUIREMENT = re.compile(r"(?P<name>[\w.-]+)(\[[\w,]+\])?>=(?P<lowest>[\d.]+)")

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *extras["cluster"], *extras["dev"]]:
    if bounded := REQUIREMENT.fullmatch(requirement):
        print(f"{bounded['name']}=={bounded['lowest']}")
    elif requirement not in extras["dev"]:  # only the developers' tools may go without a bound
        raise SystemExit(f"pyproject.toml must state {requirement!r} as NAME>=VERSION")
