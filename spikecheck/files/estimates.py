"""An estimate as CSV files: one for the rows, and one for the columns of a table."""

from collections.abc import Mapping
from pathlib import Path

from estimators import Recovery
from estimators.core.inputs import Array

from .output import write_csv


def write_rows(path: Path, result: Recovery, labels: list[str]) -> None:
    """label and value, and then whichever exist of confidence, value_2, confidence_2, ... and group."""
    columns: dict[str, Array | None] = {"value": result.vector, "confidence": result.confidence}
    for number, component in enumerate(result.components[1:], 2):
        columns[f"value_{number}"] = component.vector
        columns[f"confidence_{number}"] = component.confidence
    columns["group"] = result.groups
    _write(path, labels, columns)


def write_columns(path: Path, result: Recovery, labels: list[str]) -> None:
    """label, value and loading, and then value_2, loading_2, ... for further directions. Without any, only label."""
    columns: dict[str, Array | None] = {}
    if (vectors := result.column_vectors) is not None and (loadings := result.loadings) is not None:
        for k in range(vectors.shape[1]):
            suffix = f"_{k + 1}" if k else ""
            columns[f"value{suffix}"], columns[f"loading{suffix}"] = vectors[:, k], loadings[:, k]
    _write(path, labels, columns)


def _write(path: Path, labels: list[str], columns: Mapping[str, Array | None]) -> None:
    present = {name: values.tolist() for name, values in columns.items() if values is not None}
    write_csv(path, ["label", *present], zip(labels, *present.values(), strict=True))
