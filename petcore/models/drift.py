"""Noticing when new rows are unlike the training rows, and staying quiet when they are like them.

Apart from a value far out of range, a difference counts only if it is both large and beyond chance.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from petcore.data.schema import UNSEEN, Feature, Schema
from petcore.importing.notices import Notice
from petcore.models.cell_text import cell_text
from petcore.models.profile import N_QUANTILES, Profile
from petcore.words import counted, quoted

_ALPHA = 0.002  # the chance of a false alarm of each kind, over all the columns together
_LEAST_SHIFT = 0.2  # the share of the rows that would have to move; half a standard deviation, for a normal column
_LEAST_SHARE = 0.1  # of the rows, for more of something that training rows had too
_LEAST_ROWS = 10  # for a shift
_MOST_NAMED = 8
_NO_ROWS = np.empty(0, np.int64)

Kind = Literal["out of range", "shifted", "missing", "new category", "not met"]


@dataclass(frozen=True)
class Drift:
    feature: str
    kind: Kind
    detail: str  # a sentence without its capital
    rows: np.ndarray  # the positions of the rows to mark; a shift has none


def find_drift(schema: Schema, profile: Profile, values: np.ndarray, absent: Collection[str] = ()) -> list[Drift]:
    """Those that mark most rows first. Columns that the model does not read are passed over, as are the `absent`."""
    if not len(values):
        return []
    columns = [at for at in np.flatnonzero(profile.varies()).tolist() if schema.features[at].name not in absent]
    found: list[Drift] = []
    for column in columns:
        feature, cells, alpha = schema.features[column], values[:, column].copy(), _ALPHA / len(columns)
        n_missing = int(profile.n_missing[column])
        found += _gaps(feature, cells, n_missing, profile.n_rows, alpha)
        if feature.kind == "nominal":
            found += _categories(feature, cells, profile.counts[column], alpha)
        else:
            found += _numbers(feature, cells, profile.quantiles[column], profile.n_rows - n_missing, alpha)
    return sorted(found, key=lambda drift: -len(drift.rows))


def drift_notices(found: list[Drift]) -> list[Notice]:
    notices = [Notice(f"drift in {d.feature}", d.detail, "warning", columns=(d.feature,)) for d in found[:_MOST_NAMED]]
    rest = tuple(dict.fromkeys(drift.feature for drift in found[_MOST_NAMED:]))
    return notices + ([Notice("drift", "also unlike the training rows.", "warning", columns=rest)] if rest else [])


def unusual_in_rows(found: list[Drift], n_rows: int) -> np.ndarray:
    """For each row, what is unusual in it, such as "age: out of range"; "" for most."""
    marks, n_marks = np.full(n_rows, "", object), np.zeros(n_rows, int)
    for drift in found:
        n_marks[drift.rows] += 1
        rows = drift.rows[n_marks[drift.rows] <= 3]
        marks[rows] += np.where(n_marks[rows] > 1, "; ", "").astype(object) + f"{drift.feature}: {drift.kind}"
    marks[n_marks > 3] += "; and more"
    return marks


def _gaps(feature: Feature, cells: np.ndarray, n_missing: int, n_trained: int, alpha: float) -> Iterator[Drift]:
    rows = np.flatnonzero(np.isnan(cells))
    if is_more_common(len(rows), len(cells), n_missing, n_trained, alpha):
        before = f"{n_missing:,} of the {n_trained:,}" if n_missing else "none of the"
        detail = f"it is missing in {_part(rows, cells)}, but was in {before} training rows."
        yield Drift(feature.name, "missing", detail, rows)


def _categories(feature: Feature, cells: np.ndarray, counts: np.ndarray, alpha: float) -> Iterator[Drift]:
    known, n_trained = ~np.isnan(cells), int(counts.sum())
    codes = np.nan_to_num(cells, nan=UNSEEN).astype(int)
    is_new = known & (np.append(counts, 0)[codes] == 0)
    rows, n_known = np.flatnonzero(is_new), int(known.sum())
    # Categories that came once in training tell how often a new one is to be expected (Good, 1953).
    if is_more_common(len(rows), n_known, int(np.sum(counts == 1)), n_trained, alpha):
        detail = f"the category is one that no training row had in {_part(rows, cells)}."
        yield Drift(feature.name, "new category", detail, rows)
    elif n_known - len(rows) >= _LEAST_ROWS:
        now = np.bincount(codes[known & ~is_new], minlength=len(counts)) / (n_known - len(rows))
        before, noise = counts / n_trained, 1 / (n_known - len(rows)) + 1 / n_trained
        by_chance = np.sum(np.sqrt(before * (1 - before) * noise / (2 * np.pi)))  # the mean of the distance below
        if np.abs(now - before).sum() / 2 > by_chance + max(_LEAST_SHIFT, np.sqrt(-np.log(alpha) * noise / 2)):
            most = int(np.abs(now - before).argmax())
            detail = (
                f"its categories have shifted. {quoted(feature.categories[most])} is {now[most]:.0%} of these rows, "
                f"and was {before[most]:.0%} in training."
            )
            yield Drift(feature.name, "shifted", detail, _NO_ROWS)


def _numbers(
    feature: Feature, cells: np.ndarray, quantiles: np.ndarray, n_trained: int, alpha: float
) -> Iterator[Drift]:
    known = np.sort(cells[~np.isnan(cells)])
    if not len(known) or not n_trained:
        return
    low, high = _plausible_range(quantiles.astype(float), n_trained)
    beyond = (cells < quantiles[0]) | (cells > quantiles[-1])
    # A new row is as likely to lie beyond the training range as a training row is to be one of its two ends.
    is_many = is_more_common(int(beyond.sum()), len(known), 2, n_trained, alpha)
    rows = np.flatnonzero(beyond if is_many else (cells < np.float64(low)) | (cells > np.float64(high)))
    if len(rows):
        found, trained = span(feature, cells[rows]), span(feature, quantiles)
        detail = (
            f"it is out of range in {_part(rows, cells)}, where it is {found}. In training it lay within {trained}."
        )
        yield Drift(feature.name, "out of range", detail, rows)
    if len(known) >= _LEAST_ROWS and len(rows) < _LEAST_SHIFT * len(known):
        by_chance = np.sqrt(-np.log(alpha / 2) * (1 / len(known) + 1 / n_trained) / 2) + 0.01
        if distance(known, quantiles) > max(_LEAST_SHIFT, by_chance):
            yield Drift(feature.name, "shifted", f"it has shifted. {_shift(feature, known, quantiles)}", _NO_ROWS)


def _shift(feature: Feature, known: np.ndarray, quantiles: np.ndarray) -> str:
    """Both are ascending. Where the usual range has stayed, as in a column of 0 and 1, shares tell what has moved."""
    now, before = (span(feature, part[[len(part) // 10, -1 - len(part) // 10]]) for part in (known, quantiles))
    if now != before:
        return f"In most of these rows it is {now}, and in most training rows it was {before}."
    cut = max(np.unique(quantiles), key=lambda cut: abs(np.mean(known <= cut) - np.mean(quantiles <= cut)))
    return (
        f"It is above {cell_text(feature, cut)} in {np.mean(known > cut):.0%} of these rows, and was in about "
        f"{np.mean(quantiles > cut):.0%} of the training rows."
    )


def distance(values: np.ndarray, quantiles: np.ndarray) -> float:
    """Kolmogorov and Smirnov's, between ascending values and the quantiles of others."""
    return max(
        np.abs(
            values.searchsorted(quantiles, side) / len(values)
            - quantiles.searchsorted(quantiles, side) / len(quantiles)
        ).max()
        for side in ("left", "right")
    )


def _plausible_range(quantiles: np.ndarray, n_trained: int) -> tuple[float, float]:
    """The training range, with each end moved out by more where its tail is long or the rows were few."""
    least, middle, greatest = quantiles[[0, N_QUANTILES // 2, -1]]

    def room(end: float, decile: float) -> float:
        reach = abs(end - middle)
        stretch = reach / max(abs(decile - middle), reach / 20) if reach else 0
        return max(reach * (stretch - 1), (greatest - least) / 4) * (1 + 100 / n_trained)

    low, high = least - room(least, quantiles[10]), greatest + room(greatest, quantiles[-11])
    return (max(low, -(greatest - least) * 20 / n_trained) if least >= 0 and least < middle / 2 else low), high


def is_more_common(k: int, n: int, k_before: int, n_before: int, alpha: float) -> bool:
    """Whether k of n is clearly more than k_before of n_before: by Fisher's exact test, and by enough to matter."""
    if not k or (k_before and k / n < k_before / n_before + _LEAST_SHARE):
        return False
    return bool(scipy.stats.hypergeom.sf(k - 1, n + n_before, k + k_before, n) < alpha)


def _part(rows: np.ndarray, cells: np.ndarray) -> str:
    if len(rows) == len(cells):
        return "this row" if len(rows) == 1 else f"all {len(rows):,} rows"
    return f"{len(rows):,} of {counted(len(cells), 'row')}"


def span(feature: Feature, values: np.ndarray) -> str:
    return " to ".join(dict.fromkeys([cell_text(feature, values.min()), cell_text(feature, values.max())]))
