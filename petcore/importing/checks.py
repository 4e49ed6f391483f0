"""Warnings about a data set that would make a study's figures mislead."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.extras import find_column
from petcore.data.groups import identical_rows
from petcore.importing.notices import Fix, Notice, count, quoted

GIVES_AWAY = 0.98  # the balanced accuracy of one column alone
_SCORE_NAME = re.compile(r"(?i)^p[_. ]|prob|pred(?!n)|risk|propensity|p_?hat|y_?hat|(?<![a-z])score")
FEWEST_TO_SPLIT = 4  # two branches of two rows


def check(data: Dataset, train_percents: Sequence[float]) -> list[Notice]:
    """Each notice's `message` names the danger and the way out."""
    found = [*_giveaways(data), *_scores(data), *_repeats(data), *_groups(data)]
    return [*found, *_sizes(data, train_percents), *_idle_columns(data)]


def check_scores(data: Dataset) -> list[Notice]:
    """For a table whose own probabilities are to be judged, with nothing learned from it."""
    if names := likely_scores(data):
        return [Notice("scores", "taken as the probabilities to check.", columns=tuple(names)), *backwards(data, names)]
    text = "No column stands out as probabilities, which run from 0 to 1. You can name one on the next page."
    return [Notice("no-scores", text, "warning")]


def backwards(data: Dataset, scores: Sequence[str]) -> Iterator[Notice]:
    """The rarer class is positive unless another is chosen, and it need not be the one that a model predicts."""
    for name in scores:
        values = find_column(data, name).values
        covariance = np.mean(values * (data.labels - data.labels.mean()))
        if covariance < -2 * values.std() * data.labels.std() / np.sqrt(len(data)) < 0:  # beyond chance
            other = quoted(data.negative)
            text = f"lower for {quoted(data.positive)}, the positive class, so it may be the probability of {other}."
            fix = Fix(f"Make {other} positive", {"positive": data.negative})
            yield Notice("backward-score", text, "warning", (fix,), columns=(name,))


def likely_scores(data: Dataset) -> list[str]:
    """The columns that look like another model's probabilities, by their name or by how well they fit the outcome."""
    some = np.linspace(0, len(data) - 1, min(len(data), 20_000)).astype(int)
    columns = {feature: data.values[some, index] for index, feature in enumerate(data.features)}
    columns |= {column.feature: column.values[some] for column in data.set_aside}
    shares = {
        feature.name: values
        for feature, values in columns.items()
        if feature.kind == "numeric" and values.min() >= 0 and values.max() <= 1 and len(np.unique(values)) > 2
    }
    labels = data.labels[some]
    # Where most columns are scaled to 0 to 1, some fit by chance.
    fit_tells = len(shares) <= max(3, len(columns) / 4)
    return [
        name
        for name, values in shares.items()
        if _SCORE_NAME.search(name) or (fit_tells and np.mean((values - labels) ** 2) < 0.97 * labels.var())
    ]


def _scores(data: Dataset) -> Iterator[Notice]:
    if names := set(likely_scores(data)).intersection(feature.name for feature in data.features):
        text = (
            "this looks like a model's probabilities. Learning from it flatters every learner, if that model has seen "
            "these rows. Judge it as an outside score."
        )
        columns = tuple(feature.name for feature in data.features if feature.name in names)
        fix = Fix("Set aside", {"ignore": list(columns)})
        yield Notice("looks-like-score", text, "warning", (fix,), flag="--scores COLUMN", columns=columns)


def _set_aside(name: str, text: str, data: Dataset, which: np.ndarray) -> Iterator[Notice]:
    names = [data.features[index].name for index in np.flatnonzero(which)]
    if names:
        yield Notice(name, text, "warning", (Fix("Set aside", {"ignore": names}),), columns=tuple(names))


def _giveaways(data: Dataset) -> Iterator[Notice]:
    by_class = [np.flatnonzero(data.labels == label) for label in (0, 1)]
    if min(map(len, by_class)) < 5 or len(data) < 20:  # so few rows separate by chance
        return

    def sample(most: int) -> list[np.ndarray]:
        return [rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)] for rows in by_class]

    few, many = sample(50), sample(5000)
    found = np.zeros(len(data.features), dtype=bool)
    for index, size in enumerate(data.n_categories):
        column = data.values[:, index]
        if size:
            found[index] = _by_category(column[many[0]], column[many[1]], size) >= GIVES_AWAY
        elif _by_threshold(column[few[0]], column[few[1]]) >= 0.85:
            found[index] = _by_threshold(column[many[0]], column[many[1]]) >= GIVES_AWAY
    text = "this alone all but gives the outcome away. If it is known only after the outcome, set it aside."
    yield from _set_aside("gives-away", text, data, found)


def _by_threshold(negatives: np.ndarray, positives: np.ndarray) -> float:
    """The balanced accuracy of the best cut, with missing values on whichever side suits."""
    negatives, positives = np.sort(negatives), np.sort(positives)  # NaN sorts last
    cuts = np.concatenate([negatives, positives, [-np.inf]])
    cuts = cuts[~np.isnan(cuts)]
    lead = np.searchsorted(negatives, cuts, "right") / len(negatives)
    lead -= np.searchsorted(positives, cuts, "right") / len(positives)
    missing_lead = np.isnan(negatives).sum() / len(negatives) - np.isnan(positives).sum() / len(positives)
    return float(1 + max(np.abs(lead).max(), np.abs(lead + missing_lead).max())) / 2


def _by_category(negatives: np.ndarray, positives: np.ndarray, size: int) -> float:
    """The balanced accuracy of judging each row by the other rows of its category."""
    counts = [
        np.bincount(np.nan_to_num(codes, nan=size).astype(int), minlength=size + 1) for codes in (negatives, positives)
    ]
    recalls = [
        own[(own - 1) / own.sum() > other / other.sum()].sum() / own.sum() for own, other in (counts, counts[::-1])
    ]
    return float(np.mean(recalls))


def _repeats(data: Dataset) -> Iterator[Notice]:
    same = identical_rows(data.values, data.labels).astype(np.int64)
    apart = len(data) if data.groups is None else len(np.unique(same << 32 | data.groups))
    n_repeats = apart - int(same.max(initial=-1)) - 1
    if n_repeats:
        verb = "repeats" if n_repeats == 1 else "repeat"
        text = (
            f"{count(n_repeats, 'row')} {verb} an earlier row in every feature and the outcome, so test rows will "
            "turn up in training. If they are copies, not separate cases, keep identical rows together."
        )
        yield Notice("repeated-rows", text, "warning", (Fix("Keep copies together", {"group_identical": True}),))


def _groups(data: Dataset) -> Iterator[Notice]:
    if data.groups is not None:
        for label, name in enumerate((data.negative, data.positive)):
            if len(np.unique(data.groups[data.labels == label])) == 1:
                text = (
                    f"All rows of {quoted(name)} are in one group, so no split can both train and test on that class. "
                    "Choose a finer group."
                )
                yield Notice("class-in-one-group", text, "warning", flag="--group COLUMN")


def _sizes(data: Dataset, train_percents: Sequence[float]) -> Iterator[Notice]:
    if not len(train_percents):
        return
    percent = min(train_percents)
    sizes = np.bincount(data.labels, minlength=2)
    trained = np.maximum(1, np.minimum(np.floor(sizes * percent / 100 + 0.5), sizes - 1)).astype(int)
    start = f"A training set of {percent:g}% holds only"
    if trained.sum() < FEWEST_TO_SPLIT:
        text = f"{start} {count(trained.sum(), 'row')}, too few for a tree to split. Train on more, or add rows."
        yield Notice("tiny-training-set", text, "warning", flag="--train-sizes")
    elif trained.min() <= 2:
        rare = quoted(data.positive if sizes[1] <= sizes[0] else data.negative)
        enough = int(np.ceil(250 / max(sizes.min(), 1)))
        way_out = f"Start at {enough}% or more" if sizes.min() > 3 else "Add rows of that class"
        text = f"{start} {count(trained.min(), 'row')} of {rare}, so its figures are mostly luck. {way_out}."
        yield Notice("rare-class", text, "warning", flag="--train-sizes" if sizes.min() > 3 else "")


def _idle_columns(data: Dataset) -> Iterator[Notice]:
    constant = ~(np.fmax.reduce(data.values, initial=-np.inf) > np.fmin.reduce(data.values, initial=np.inf))
    sparse = 2 * np.isnan(data.values).sum(axis=0) > len(data)
    yield from _set_aside("constant", "no variation, so nothing to learn from.", data, constant)
    text = "missing in most rows, so any split there rests on few."
    yield from _set_aside("mostly-missing", text, data, sparse & ~constant)
