"""What a view shows where the user has not chosen, or has chosen what the study lacks."""

from dataclasses import replace
from typing import Any

from petcore.analysis.study_evidence import whole
from petcore.data.weights import base_rate
from petcore.evaluation.binning import BINNINGS
from petcore.evaluation.registry import METRICS
from petcore.report.exhibit import ALL_SIZES, Selection, Topic
from petcore.report.topics.assessment import threshold_of
from petcore.study.records import StoredLearner
from petcore.study.storage.reader import Study

MOST_BINS = 1000


def settle(study: Study, topic: Topic, selection: Selection) -> Selection:
    """Replace what the study lacks, and fill in what was left open, in the same way for every topic.

    Fields that the topic does not read stay as they are.
    """
    plan, grid = study.plan, whole(study)
    dataset = selection.dataset if selection.dataset in plan.datasets else None
    if dataset is None and (topic.one_dataset or len(plan.datasets) == 1):
        dataset = (grid.datasets or plan.datasets)[0]
    if dataset is not None and "dataset" in topic.reads:
        grid = grid.only(datasets=[dataset])

    size = selection.train_percent
    if size not in plan.train_percents:
        size = (grid.complete_sizes().train_percents or grid.train_percents or plan.train_percents)[-1]
    ranked = _ranked_internally(study, dataset if "dataset" in topic.reads else None, size)
    suitable = [name for name in (*ranked, *plan.learners) if suits(topic, study.learners[name])]
    learner = selection.learner
    if learner not in suitable:
        learner = min(
            suitable,
            key=lambda name: (
                name in selection.hidden,
                study.learners[name].is_score,
                study.learners[name].is_superseded,
            ),
            default=None,
        )

    settled: dict[str, Any] = {
        "dataset": dataset,
        "train_percent": ALL_SIZES if topic.any_size and selection.train_percent == ALL_SIZES else size,
        "learner": learner,
        "metric": selection.metric if selection.metric in METRICS else "mse",
        "binning": selection.binning if selection.binning in BINNINGS else Selection.binning,
        "bins": min(max(selection.bins, 1), MOST_BINS),
        "repeat": min(max(selection.repeat, 1), plan.repeats),
        "threshold": threshold_of(selection, _base_rate(study, dataset or plan.datasets[0])),
    }
    return replace(selection, **{field: value for field, value in settled.items() if field in topic.reads})


def _ranked_internally(study: Study, dataset: str | None, size: float) -> list[str]:
    """The learners from the best. A test table has no say in the choice of the model that it tests."""
    if not study.plan.design.trains:
        return whole(study).ranked("mse")
    if (internal := study.internal(dataset or study.plan.datasets[0])) is None:
        return []
    grid = whole(internal).only(datasets=None if dataset is None else [dataset])
    if size not in internal.plan.train_percents:
        size = (grid.complete_sizes().train_percents or internal.plan.train_percents)[-1]
    at_size = grid.only(train_percents=[size])
    return [name for name in (at_size.complete_datasets() or at_size).ranked("mse") if name in study.plan.learners]


def _base_rate(study: Study, dataset: str) -> float:
    """A test table has no say in the threshold that it tests."""
    about = study.descriptions[dataset]
    return base_rate(study.dataset(dataset)) if about.is_weighted else about.n_positive / about.n_rows


def suits(topic: Topic, learner: StoredLearner) -> bool:
    return learner.can(topic.learner_can) and not (topic.needs_training and learner.is_score)
