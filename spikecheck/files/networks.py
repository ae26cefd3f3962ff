"""Graphs in GML and GraphML."""

import re
from collections.abc import Hashable, Mapping
from math import isfinite, nan
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.sparse import coo_array

from .request import Read, Request, reading
from .text import line_at, opened, read_text
from .weights import adjacency, choose_weight, note_absent_weights

Attributes = dict[str, Any]
Edge = tuple[Hashable, Hashable, Attributes]

_GML_TOKEN = re.compile(
    r"""(?=["\#mgNI.\d])(?:  # a quick way past every other character
    (?P<string>"[^"]*")
    | (?P<comment>\#.*)
    | (?P<declaration>\bmultigraph\s+\d)
    | (?P<graph>\bgraph\s*\[)
    | (?P<special>\b(?:NaN|Inf)\b)
    | (?<![\w.])(?:
        (?P<exponent>\d++[eE][-+]?\d++)(?![\w.])
        | (?P<malformed>(?>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[\w.][^\s\]]*)
    ))""",
    re.VERBOSE,
)


def read_gml(request: Request) -> Read:
    import networkx as nx

    text = read_text(request.path)
    with reading(request.path, "GML"):
        G = nx.parse_gml(_for_networkx(text), label=None)
    return _graph(request, dict(G.nodes(data=True)), list(G.edges(data=True)))


def _for_networkx(text: str) -> str:
    """GML as other programs write it, respelled where networkx would misread or refuse it. Lines keep their numbers."""
    graphs = 0

    def respell(token: re.Match[str]) -> str:
        nonlocal graphs
        match token.lastgroup:
            case "string":
                return token[0].replace("\n", " ") + "\n" * token[0].count("\n")
            case "graph":  # published files repeat edges without declaring a multigraph
                graphs += 1
                if graphs > 1:
                    raise ValueError(f"line {line_at(text, token.start())} begins a second graph; save each on its own")
                return f"{token[0]} multigraph 1 "
            case "special":
                return token[0].upper()
            case "exponent":  # networkx reads 1e-05 as 1, followed by an attribute e
                return token[0].lower().replace("e", ".0e")
            case "malformed":
                raise ValueError(f"line {line_at(text, token.start())}: {token[0]!r} is not a number")
        return ""

    return _GML_TOKEN.sub(respell, text)


def read_graphml(request: Request) -> Read:
    """Read from the XML itself: networkx drops nested graphs, later graphs and defaults without a word."""
    with reading(request.path, "GraphML"), opened(request.path, "rb") as file:
        root = ElementTree.parse(file).getroot()
        prefix = root.tag.removesuffix("graphml")  # the namespace, if there is one
        graphs = list(root.iter(f"{prefix}graph"))
        if len(graphs) != 1:
            raise ValueError(f"it holds {len(graphs)} graphs, nested or side by side; save one flat graph")
        if graphs[0].find(f"{prefix}hyperedge") is not None:
            raise ValueError("it has hyperedges, and only edges between two nodes are taken")
        keys = root.findall(f"{prefix}key")
        names = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
        defaults: dict[str, Attributes] = {"node": {}, "edge": {}}
        for key in keys:
            for kind, values in defaults.items():
                if key.get("for", "all") in (kind, "all") and (default := key.findtext(f"{prefix}default")):
                    values[names[key.get("id")]] = default

        def attributes(element: ElementTree.Element, kind: str) -> Attributes:
            found = dict(defaults[kind])
            for data in element.findall(f"{prefix}data"):
                if data.get("key") not in names:
                    raise ValueError(f"the key {data.get('key')!r} is used but not declared")
                if not len(data):
                    found[names[data.get("key")]] = data.text or ""
                elif label := data.findtext(".//{*}NodeLabel"):  # where yEd keeps it
                    found["label"] = label
            return found

        nodes: dict[Hashable, Attributes] = {}
        for node in root.iter(f"{prefix}node"):
            if (name := _required(node, "id")) in nodes:
                raise ValueError(f"two nodes have the id {name!r}")
            nodes[name] = attributes(node, "node")
        edges: list[Edge] = [
            (_required(edge, "source"), _required(edge, "target"), attributes(edge, "edge"))
            for edge in root.iter(f"{prefix}edge")
        ]
    undeclared: dict[Hashable, Attributes] = {end: {} for edge in edges for end in edge[:2] if end not in nodes}
    if undeclared:
        request.note(f"ends of edges that are not declared as nodes are added: {len(undeclared)} of them")
    return _graph(request, nodes | undeclared, edges)


def _required(element: ElementTree.Element, attribute: str) -> str:
    if (value := element.get(attribute)) is None:
        raise ValueError(f"one <{element.tag.rpartition('}')[2]}> has no {attribute}")
    return value


def _graph(request: Request, nodes: Mapping[Hashable, Attributes], edges: list[Edge]) -> Read:
    if not edges:
        raise ValueError(f"{request.path} lists no edge")
    names = _names(nodes)
    position = {node: k for k, node in enumerate(nodes)}
    rows = [position[source] for source, _, _ in edges]
    columns = [position[target] for _, target, _ in edges]
    attributes = dict.fromkeys(name for _, _, data in edges for name in data)
    values = {name: [data.get(name) for _, _, data in edges] for name in attributes}
    weights = np.ones(len(edges))
    if (chosen := choose_weight(request, values)) is not None:
        note_absent_weights(request, chosen, values[chosen].count(None))
        for k, value in enumerate(values[chosen]):
            weights[k] = 1 if value is None else _number(value)
            if not isfinite(weights[k]):
                edge = f"the edge from {names[rows[k]]!r} to {names[columns[k]]!r}"
                raise ValueError(f"{request.path}: {edge} has the {chosen} {value!r}, which is not a finite number")
    A = coo_array((weights, (rows, columns)), shape=(len(names), len(names)))
    return adjacency(request, A, names), names


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return nan


def _names(nodes: Mapping[Hashable, Attributes]) -> list[str]:
    """Nodes go by their `label` or `name` if each has its own, and otherwise by their ids."""
    for attribute in ("label", "name"):
        names = [data.get(attribute) for data in nodes.values()]
        if None not in names and len(set(map(str, names))) == len(names):
            return list(map(str, names))
    return list(map(str, nodes))
