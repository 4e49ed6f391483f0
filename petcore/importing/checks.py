"""Warnings about a data set that would make a study's figures mislead."""

from collections.abc import Iterator, Sequence

import numpy as np

from petcore.data.dataset import Dataset
from petcore.importing.notices import Fix, Notice
from petcore.words import counted, quoted

FEWEST_TO_SPLIT = 4  # two branches of two rows


def check(data: Dataset, train_percents: Sequence[float]) -> list[Notice]:
    """Each notice's `message` names the danger and the way out."""
    return [*_groups(data), *_sizes(data, train_percents), *_idle_columns(data)]


def _set_aside(name: str, text: str, data: Dataset, which: np.ndarray) -> Iterator[Notice]:
    names = [data.features[index].name for index in np.flatnonzero(which)]
    if names:
        yield Notice(name, text, "note", (Fix("Set aside", {"ignore": names}),), columns=tuple(names))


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
        text = f"{start} {counted(trained.sum(), 'row')}, too few for a tree to split. Train on more, or add rows."
        yield Notice("tiny-training-set", text, "warning", flag="--train-sizes")
    elif trained.min() <= 2:
        rare = quoted(data.positive if sizes[1] <= sizes[0] else data.negative)
        enough = int(np.ceil(250 / max(sizes.min(), 1)))
        way_out = f"Start at {enough}% or more" if sizes.min() > 3 else "Add rows of that class"
        text = f"{start} {counted(trained.min(), 'row')} of {rare}, so its figures are mostly luck. {way_out}."
        yield Notice("rare-class", text, "warning", flag="--train-sizes" if sizes.min() > 3 else "")


def _idle_columns(data: Dataset) -> Iterator[Notice]:
    constant = ~(np.fmax.reduce(data.values, initial=-np.inf) > np.fmin.reduce(data.values, initial=np.inf))
    sparse = 2 * np.isnan(data.values).sum(axis=0) > len(data)
    yield from _set_aside("constant", "no variation, so nothing to learn from.", data, constant)
    text = "missing in most rows, so any split there rests on few."
    yield from _set_aside("mostly-missing", text, data, sparse & ~constant)
