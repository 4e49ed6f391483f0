"""Telling a column that is not what it was in training from one that has only shifted. The first stops the work."""

import numpy as np

from petcore.data.schema import UNSEEN, Feature
from petcore.errors import Misfit
from petcore.files import command_line
from petcore.importing.expressions.syntax import as_name
from petcore.importing.guessing.columns import Column
from petcore.importing.second_table import FEW_ROWS, otherwise_coded, way_out
from petcore.models.drift import distance, is_more_common, span
from petcore.models.profile import Profile
from petcore.words import quoted

_ALPHA = 1e-4  # so that rows like the training rows are all but never refused
_LEAST_FACTOR = 1.75  # the usual changes of unit are larger: pounds to kilograms is 2.2


def check_fit(feature: Feature, column: Column, cells: np.ndarray, profile: Profile, at: int) -> None:
    """`cells` are the `column` in the training table's terms, and `at` is the feature's place."""
    known, n_missing = cells[~np.isnan(cells)], int(profile.n_missing[at])
    n_gaps, n_trained, name = len(cells) - len(known), profile.n_rows - n_missing, quoted(feature.name)
    is_empty = n_gaps >= max(FEW_ROWS, 0.95 * len(cells)) and n_missing < n_trained
    if is_empty and is_more_common(n_gaps, len(cells), n_missing, profile.n_rows, _ALPHA):
        raise Misfit(
            f"The column {name} is empty in {n_gaps:,} of {len(cells):,} rows, and was in {n_missing:,} of "
            f"{profile.n_rows:,} in training. {way_out(feature.name, 'COLUMN')}",
            feature.name,
        )
    if len(known) < FEW_ROWS or not n_trained or feature.kind == "date":
        return
    if feature.kind == "nominal":
        if _has_other_labels(known.astype(int), profile.counts[at]):
            raise Misfit(f"{otherwise_coded(column, feature)} {_if_real(feature)}", feature.name)
        return
    quantiles = profile.quantiles[at]
    if _has_other_codes(known, quantiles, n_trained):
        fault, example = "is coded otherwise", f"{as_name(column.name)} {np.min(quantiles) - np.min(known):+g}"
    elif _has_other_unit(known, quantiles, n_trained):
        fault, example = "seems to be in another unit", f"{as_name(column.name)} * FACTOR"
    else:
        return
    raise Misfit(
        f"The column {name} {fault}: it runs from {span(feature, known)} here, and from {span(feature, quantiles)} "
        f"in training. {way_out(feature.name, example)} {_if_real(feature)}",
        feature.name,
    )


def _if_real(feature: Feature) -> str:
    name = as_name(feature.name)
    return f"If these rows really differ so, take it as it is ({command_line(['--match', f'{name} = {name}'])})."


def _has_other_labels(codes: np.ndarray, counts: np.ndarray) -> bool:
    """Most labels are new; or many are, and a common one has gone, as when 'former' is now spelled 'ex'."""
    n_new, shares = int(np.sum(codes == UNSEEN)), counts / counts.sum()
    if not is_more_common(n_new, len(codes), int(np.sum(counts == 1)), int(counts.sum()), _ALPHA):
        return False
    gone = shares[np.bincount(codes[codes >= 0], minlength=len(counts)) == 0]
    return 2 * n_new > len(codes) or (gone.max(initial=0) >= 0.05 and n_new >= gone.max() * len(codes) / 3)


def _has_other_codes(known: np.ndarray, quantiles: np.ndarray, n_trained: int) -> bool:
    """A few small whole numbers have moved together, as from 0 and 1 to 1 and 2."""
    before, now = np.unique(quantiles), np.unique(known)
    if max(len(before), len(now)) > 7 or (np.append(before, now) % 1).any() or np.abs(before).max() > 10:
        return False
    n_new = int(np.sum((known < before[0]) | (known > before[-1])))
    gone = np.mean(~np.isin(quantiles, now))
    return is_more_common(n_new, len(known), 0, n_trained, _ALPHA) and (1 - gone) ** len(known) < 0.05


def _has_other_unit(known: np.ndarray, quantiles: np.ndarray, n_trained: int) -> bool:
    """The usual size is another, the two hardly overlap, and many values lie where no training row did."""
    now, before = (np.sort(np.abs(values[values != 0])) for values in (known, quantiles))  # 0 is 0 in any unit
    if min(len(now), len(before)) < FEW_ROWS or 1 / _LEAST_FACTOR < np.median(now) / np.median(before) < _LEAST_FACTOR:
        return False
    n_beyond = int(np.sum((now < before[0]) | (now > before[-1])))
    n_expected = 2 if len(before) == len(quantiles) and quantiles[0] > 0 else 2 + n_trained // len(before)
    return distance(now, before) >= 0.6 and is_more_common(n_beyond, len(now), n_expected, n_trained, _ALPHA)
