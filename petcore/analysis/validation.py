"""Every measure of every model, overall and by subgroup, as one long table."""

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from petcore.analysis.evidence import Evidence, FixedRows
from petcore.analysis.inference import Interval
from petcore.analysis.subgroups import WITHHELD, divide
from petcore.data.censoring import FollowUp
from petcore.data.dataset import SideColumn
from petcore.data.extras import as_subgroups, check_score
from petcore.data.groups import numbered
from petcore.data.schema import Feature
from petcore.errors import PetError
from petcore.evaluation.measure import Measure
from petcore.evaluation.reviewers import PAIRED_MEASURES, REVIEWERS_MEASURES
from petcore.evaluation.thresholds import net_benefit, shares_at

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)
TREAT_ALL = "treat_all"
_MOST_THRESHOLDS = 100


def validate(
    labels: ArrayLike,
    scores: Mapping[str, ArrayLike],
    *,
    subgroups: Mapping[str, ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    thresholds: Iterable[float] | None = None,
    follow_up: ArrayLike | None = None,
    horizon: float | None = None,
    weights: ArrayLike | None = None,
) -> pd.DataFrame:
    """Judge columns of probabilities against labels that are 0 or 1, with 95% intervals. Nothing is trained.

    The result has the columns score, subgroup, measure, estimate, low and high. Beside each score it has each later
    one less the first, such as "new - old", and "treat_all". Rows that share a value of `groups` are not taken for
    independent. What is undefined is NaN, and `attrs["notes"]` says why.

    A score that leaves 0 to 1 is a raw marker. It gets the measures of ranking, and takes `thresholds` as cut-offs on
    its own scale.

    With `follow_up`, each row's time, the scores are risks by the `horizon`, and a label is 0 (censored), 1 (the event)
    or 2 (a competing event). `weights` are sampling weights, whose scale plays no part.

    >>> table = validate([0, 0, 1, 1], {"p": [0.1, 0.4, 0.3, 0.8]}, thresholds=[0.2])
    >>> table.set_index(["score", "measure"])["estimate"]["p"][["auc", "net_benefit_0.2"]].tolist()
    [0.75, 0.4375]
    """
    y = _numbers("The labels", labels)
    if not len(y) or not np.isin(y, (0, 1) if follow_up is None else (0, 1, 2)).all():
        raise PetError(f"The labels must be {'0 or 1' if follow_up is None else '0, 1 or 2'}, with none missing.")
    sampling = None if weights is None else _numbers("The weights", weights, len(y))
    if sampling is not None and not (np.isfinite(sampling) & (sampling > 0)).all():
        raise PetError("The weights must be above 0, with none missing. Leave out the rows that have no weight.")
    followed = None if follow_up is None and horizon is None else _follow_up(follow_up, y, horizon, sampling)
    if not hasattr(scores, "items") or not len(dict(scores.items())):
        raise PetError("Give the scores by name, as in {'old': p, 'new': q}.")
    columns = {str(name): _numbers(f"The score '{name}'", column, len(y)) for name, column in scores.items()}
    for name, column in columns.items():
        check_score(SideColumn(Feature(name, "numeric"), column), np.arange(1, len(y) + 1), or_marker=True)
    if subgroups is not None and not hasattr(subgroups, "items"):
        raise PetError("Give the subgroups by name, as in {'sex': values}.")
    named = [] if subgroups is None else [as_subgroups(_side_column(n, c, len(y))) for n, c in subgroups.items()]
    clusters = None if groups is None else numbered(_side_column("groups", groups, len(y)).values)
    targets, fits = (followed.events if followed else y).astype(np.int8), {n: [p] for n, p in columns.items()}
    evidence = FixedRows(np.arange(len(y)), targets, fits, clusters, None, sampling, raw_markers(columns), followed)
    given = None if thresholds is None else check_thresholds(thresholds, or_cut_offs=bool(evidence.markers))
    return validation_table(evidence, list(columns), named, given)


def raw_markers(scores: Mapping[str, np.ndarray]) -> list[str]:
    return [name for name, values in scores.items() if values.min() < 0 or values.max() > 1]


def _follow_up(given: ArrayLike | None, status: np.ndarray, horizon: object, sampling: np.ndarray | None) -> FollowUp:
    if given is None or not isinstance(horizon, numbers.Real) or not 0 < float(horizon) < np.inf:
        raise PetError("Give follow_up and horizon together. The horizon is a time above 0, in the follow-up's unit.")
    times = _numbers("The follow-up", given, len(status))
    if not (np.isfinite(times) & (times >= 0)).all():
        raise PetError("The follow-up must be times of 0 or more, with none missing.")
    follow_up = FollowUp.of(times, status, float(horizon), sampling)
    follow_up.check("the follow-up")
    return follow_up


def check_thresholds(thresholds: Iterable[float], *, or_cut_offs: bool = False) -> tuple[float, ...]:
    least, most = (-np.inf, np.inf) if or_cut_offs else (0, 1)
    listed: list[Any] = list(thresholds) if isinstance(thresholds, Iterable) else [thresholds]
    for threshold in listed:
        if not isinstance(threshold, numbers.Real) or not least < float(threshold) < most:
            raise PetError(f"A threshold is a probability above 0 and below 1, such as 0.1; {threshold!r} is not.")
    if len(listed) > _MOST_THRESHOLDS:
        raise PetError(f"That is {len(listed):,} thresholds, and the limit is {_MOST_THRESHOLDS}.")
    return tuple(dict.fromkeys(map(float, listed)))


def _numbers(what: str, given: ArrayLike, n_rows: int | None = None) -> np.ndarray:
    try:
        return _series(what, given, n_rows).to_numpy(float, na_value=np.nan)
    except PetError:
        raise
    except (TypeError, ValueError) as error:
        raise PetError(f"{what} must be numbers: {error}.") from error


def _series(what: str, given: Any, n_rows: int | None) -> pd.Series:
    if np.ndim(given) != 1 or n_rows not in (None, len(given)):
        rows = "row" if n_rows is None else f"of the {n_rows:,} labels"
        raise PetError(f"{what} must hold one value for each {rows}; the shape is {np.shape(given)}.")
    return pd.Series(given)


def _side_column(name: str, given: ArrayLike, n_rows: int) -> SideColumn:
    cells = _series(f"'{name}'", given, n_rows)
    if cells.dtype.kind in "iuf" and not cells.abs().max() > 2**53:
        return SideColumn(Feature(str(name), "numeric"), cells.to_numpy(float, na_value=np.nan))
    codes, levels = pd.factorize(cells, sort=True)
    return SideColumn(Feature(str(name), "nominal", tuple(map(str, levels))), np.where(codes < 0, np.nan, codes))


def validation_table(
    evidence: Evidence,
    models: Sequence[str],
    subgroups: Sequence[SideColumn],
    thresholds: Sequence[float] | None = None,
    fewest_rows: int = 0,
) -> pd.DataFrame:
    """A subgroup with fewer than `fewest_rows` gets no figures."""
    if TREAT_ALL in models:
        raise PetError(f"'{TREAT_ALL}' stands for flagging every row. Give the score another name.")
    rows = []
    causes: dict[tuple[str, str, str], list[str]] = {}
    for subgroup, part in _parts(evidence, models[0], subgroups):
        is_withheld = part is not evidence and len(part.tested(models[0])) < fewest_rows
        for score, measure, estimate in _estimates(part, models, thresholds):
            found = Interval(np.nan, cause=WITHHELD) if is_withheld else estimate
            rows.append((score, subgroup, measure.name, found.value, found.low, found.high))
            if found.cause and measure in REVIEWERS_MEASURES:
                causes.setdefault((score, subgroup, found.cause), []).append(measure.name)
    table = pd.DataFrame(rows, columns=["score", "subgroup", "measure", "estimate", "low", "high"])
    table.attrs["notes"] = [
        f"{score}, {subgroup}: no value or no interval for {', '.join(names)}, since {cause}."
        for (score, subgroup, cause), names in causes.items()
    ]
    return table


def _parts(evidence: Evidence, model: str, subgroups: Sequence[SideColumn]) -> Iterator[tuple[str, Evidence]]:
    yield "all", evidence
    for column in subgroups:
        yield from ((f"{column.name}={name}", part) for name, part in divide(evidence, model, column))


def _estimates(
    evidence: Evidence, models: Sequence[str], given: Sequence[float] | None
) -> Iterator[tuple[str, Measure, Interval]]:
    thresholds = THRESHOLDS if given is None else [threshold for threshold in given if 0 < threshold < 1]
    benefits = [net_benefit(threshold) for threshold in thresholds]
    for model in models:
        cuts = (given or ()) if model in evidence.markers else thresholds
        shares = [measure for cut in cuts for measure in shares_at(cut).values()]
        for measure in (*REVIEWERS_MEASURES, *benefits, *shares):
            yield model, measure, evidence.estimate(measure, model)
    for model in models[1:]:
        for measure in (*PAIRED_MEASURES, *benefits):
            yield f"{model} - {models[0]}", measure, evidence.difference(measure, model, models[0])
    for model in [name for name in models if name not in evidence.markers][:1]:
        for threshold, measure in zip(thresholds, benefits, strict=True):
            yield TREAT_ALL, measure, evidence.estimate(net_benefit(threshold, flag_from=0.0), model)
