"""Finding which of the training table's categories a second table's labels are."""

import re

from petcore.data.cells import distinct
from petcore.data.schema import Feature
from petcore.importing.guessing.columns import Column
from petcore.importing.labels import MISSING_WORDS, Lookup, fold, number_in, truth_in


class AmbiguousCodes(Exception):
    """The labels could be the training table's codes, or yes and no, and the two readings differ."""


def known_labels(column: Column, feature: Feature, exact: bool) -> list[str | None]:
    """For each of the column's categories, the feature's that it is.

    A label is itself. The rest are all taken in one way, as codes or as yes and no, so that two values never merge.
    """
    known, lookup = set(feature.categories), Lookup(feature.categories)
    labels = [label if label in known else None if exact else lookup.get(label) for label in column.categories]
    present = distinct(column.values).astype(int).tolist()
    rest = [code for code in present if labels[code] is None and fold(column.categories[code]) not in MISSING_WORDS]
    ways = sorted(
        (_as_codes(column, feature, exact), _as_truths(column, feature, exact)),
        key=lambda way: sum(way[code] is None for code in rest),
    )
    best, other = ([way[code] for code in rest] for way in ways)
    if any(None not in pair and pair[0] != pair[1] for pair in zip(best, other, strict=True)) and (
        None in best or None not in other
    ):
        raise AmbiguousCodes
    return [label or found for label, found in zip(labels, ways[0], strict=True)]


def _as_codes(column: Column, feature: Feature, exact: bool) -> list[str | None]:
    if feature.codes and column.codes:  # two files that both label their codes may number them otherwise
        return [None] * len(column.categories)
    by_code = dict(zip(feature.codes or feature.categories, feature.categories, strict=True))
    by_number = {number_in(code): label for code, label in by_code.items()}
    if exact or None in by_number or len(by_number) < len(by_code):
        by_number = {}  # otherwise 1.01 is the category 1.010, and 389 is 0389, as a spreadsheet rewrites them
    return [
        by_code.get(code) or (None if re.match(r"0\d", code) else by_number.get(number_in(code)))
        for code in column.codes or column.categories
    ]


def _as_truths(column: Column, feature: Feature, exact: bool) -> list[str | None]:
    by_truth = {truth_in(label): label for label in feature.categories}
    fits = not exact and set(by_truth) == {False, True} and len(feature.categories) == 2
    return [by_truth.get(truth_in(label)) if fits else None for label in column.categories]
