"""Any topic's table, from Python."""

import math
import numbers
from collections.abc import Collection
from typing import Any, Literal, TypedDict, Unpack

import pandas as pd

from petcore.analysis.validation import check_thresholds
from petcore.data.classes import schema_for
from petcore.data.schema import Schema
from petcore.errors import PetError, unknown
from petcore.evaluation.binning import BINNINGS
from petcore.evaluation.registry import METRICS
from petcore.report.exhibit import ALL_SIZES, Selection, Topic
from petcore.report.topics.defaults import MOST_BINS
from petcore.report.topics.registry import TOPICS, show, under
from petcore.study.storage.reader import Study
from petcore.words import listing

_ONLY_DRAWN = ("bands", "node")  # controls that change a chart, and not its table


class Keywords(TypedDict, total=False):
    """The keywords of `analyse`. None is the same as leaving one out."""

    dataset: str | None
    design: str | None
    positive: str | None
    train_percent: float | Literal["all"] | None
    learner: str | None
    learners: Collection[str] | None
    metric: str | None
    binning: str | None
    bins: int | None
    target_score: float | None
    threshold: float | None
    false_positive_cost: float | None
    false_negative_cost: float | None
    repeat: int | None


def analyse(study: Study, topic: str, **selection: Unpack[Keywords]) -> pd.DataFrame:
    """The table behind a view, such as `analyse(study, "comparison", dataset="wdbc", metric="auc")`.

    The defaults are the window's: all data sets, the largest training size, and the learner with the best Brier score.
    A topic that cannot span data sets needs `dataset` if the study has several. `train_percent="all"` takes the mean
    over the sizes, where a topic can. `learners` narrows those that are compared. The frame's `attrs` hold the view's
    `title`, which says what was taken, its `answer`, and its `verdicts`.
    `design` is one of `study.designs`, by default a test table to validate on, and the first to compare on.
    With several classes, a topic that sets one against the rest needs it as `positive`.
    """
    if not isinstance(study, Study):
        raise PetError("The first argument must be a study. Get one from open_study or run_study.")
    if topic not in TOPICS:
        raise unknown("topic", str(topic), TOPICS)
    asked: dict[str, Any] = {keyword: value for keyword, value in selection.items() if value is not None}
    study = study.under(asked.pop("design")) if "design" in asked else study
    study = under(study, TOPICS[topic], Selection(dataset=asked.get("dataset")))
    positive = asked.pop("positive", None)
    _check_keywords(TOPICS[topic], asked)
    if TOPICS[topic].one_dataset and "dataset" not in asked and len(study.plan.datasets) > 1:
        raise PetError(f"'{topic}' is about one data set. Name it, as in dataset='{study.plan.datasets[0]}'.")
    all_sizes = TOPICS[topic].any_size and asked.get("train_percent") == "all" and asked.pop("train_percent")
    for keyword, value in asked.items():
        _check_value(study, keyword, value)
    if all_sizes:
        asked["train_percent"] = ALL_SIZES
    if "learners" in asked:
        asked["hidden"] = frozenset(study.plan.learners) - set(asked.pop("learners"))

    _check_class(study.descriptions[asked.get("dataset", study.plan.datasets[0])].schema, TOPICS[topic], positive)

    settled, exhibit = show(study, topic, Selection(positive=positive, **asked))
    if "learner" in asked and settled.learner != asked["learner"]:
        other = f" Try {settled.learner}." if settled.learner else ""
        raise PetError(f"'{topic}' does not apply to {asked['learner']}.{other}")
    if exhibit.table is None:
        raise PetError(" ".join(exhibit.answer))
    frame = exhibit.table.frame.copy()
    frame.attrs = {"title": exhibit.title, "answer": "\n".join(exhibit.answer), "verdicts": exhibit.verdicts}
    return frame


def _check_keywords(topic: Topic, asked: dict[str, Any]) -> None:
    taken = ["learners" if name == "hidden" else name for name in topic.reads if name not in _ONLY_DRAWN]
    if others := [keyword for keyword in asked if keyword not in taken]:
        raise PetError(f"'{topic.name}' has no keyword '{others[0]}'. It takes {listing(taken, 99) or 'none'}.")


def _check_class(schema: Schema, topic: Topic, positive: str | None) -> None:
    if positive is not None:
        schema_for(schema, positive)
        if not topic.by_class:
            raise PetError(f"'{topic.name}' is about all the classes together, so it has no keyword 'positive'.")
    elif schema.classes and topic.by_class:
        raise PetError(f"'{topic.name}' is about one class. Name it, as in positive={schema.classes[0]!r}.")


def _check_value(study: Study, keyword: str, value: Any) -> None:
    plan = study.plan
    names = {"dataset": plan.datasets, "learner": plan.learners, "metric": METRICS, "binning": BINNINGS}
    highest = {"bins": MOST_BINS, "repeat": plan.repeats}
    if keyword == "learners":
        if not isinstance(value, list | tuple | set) or not value:
            raise PetError(f"learners must be a list of names, not {value!r}.")
        for name in value:
            _check_value(study, "learner", name)
    elif keyword in names:
        if not isinstance(value, str) or value not in names[keyword]:
            raise unknown(keyword.replace("dataset", "data set"), str(value), names[keyword])
    elif keyword in highest:
        if not isinstance(value, numbers.Integral) or not 1 <= int(value) <= highest[keyword]:
            raise PetError(f"{keyword} must be a whole number from 1 to {highest[keyword]:,}, not {value!r}.")
    elif not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise PetError(f"{keyword} must be a number, not {value!r}.")
    elif keyword == "threshold":
        check_thresholds([float(value)])
    elif keyword == "train_percent" and value not in plan.train_percents:
        sizes = listing([f"{size:g}" for size in plan.train_percents], 99)
        raise PetError(f"The study has no training size of {value:g}%. It has {sizes}.")
