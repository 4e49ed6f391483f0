"""Predictions for test rows, with the verdicts on them: what every validation view takes in place of a study."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from petcore.analysis.classes import AllClasses
from petcore.analysis.decisions import break_even
from petcore.analysis.evidence import Evidence, FixedRows
from petcore.analysis.validation import raw_markers
from petcore.analysis.verdicts.advice import NextStep, next_step
from petcore.analysis.verdicts.benefit import Benefit, judge_benefit
from petcore.analysis.verdicts.calibration import Calibration, judge_calibration
from petcore.analysis.verdicts.choice import Choice, judge_choice
from petcore.analysis.verdicts.ranking import judge_ranking
from petcore.analysis.verdicts.verdict import Verdict
from petcore.data.classes import refuse_classes, table_for
from petcore.data.dataset import Dataset
from petcore.data.schema import Schema
from petcore.data.weights import base_rate
from petcore.evaluation.accuracy import BRIER
from petcore.evaluation.ranking import AUC
from petcore.report.chart import Style
from petcore.report.exhibit import NothingToShow, Selection
from petcore.report.style import emphasising, learner_style
from petcore.report.words import INTERVALS
from petcore.study.records import StoredLearner


@dataclass(frozen=True, kw_only=True)
class Assessment:
    evidence: Evidence
    models: tuple[str, ...]  # by their Brier score, the best first; then any markers, by their AUC
    styles: dict[str, Style]
    schema: Schema
    table: Callable[[], Dataset]  # whose rows the evidence counts; a study reads it only when it is asked for
    where: str  # for a title
    tested_on: str  # such as "the table icu.csv"
    n_models: int  # that competed, hidden ones too
    trained: frozenset[str] = frozenset()  # the others are outside scores
    readable: frozenset[str] = frozenset()
    training_rate: float | None = None  # the share of positives that was trained on, where it may differ from theirs
    named: str | None = None  # the model that a test table tests; the table has no say in choosing it
    harder_tests: tuple[str, ...] = ()  # what the study also tested on: another table, time or site
    notes: tuple[str, ...] = ()  # what is left out; a topic adds them to its answer

    @property
    def kind(self) -> str:
        """What varies from one test set to the next: see `Design.evidence`."""
        if isinstance(rows := self.evidence.underlying, FixedRows):
            return "rows" if rows.sites is None else "sites"
        return "splits"

    @property
    def intervals(self) -> str:
        """A sentence on what the intervals are for."""
        return INTERVALS[self.kind]

    def for_class(self, positive: str) -> "Assessment":
        """Of several classes, this one against the rest."""
        assert isinstance(self.evidence, AllClasses)
        table, shares = table_for(self.table(), positive), self.evidence.trained_shares
        whole, one = outcome_words(self.schema), outcome_words(table.schema, of_one_class=True)
        return replace(
            self,
            evidence=self.evidence.of_class(positive),
            schema=table.schema,
            table=lambda: table,
            where=self.where.replace(whole, one, 1),
            training_rate=None if shares is None else float(shares[self.schema.classes.index(positive)]),
            notes=(),
        )

    def focus(self, selection: Selection, *, needs_probabilities: bool = False) -> str:
        if (model := selection.learner) is None or model not in self.models:
            raise NothingToShow(f"{model} has no results here. Choose another learner, or run the rest.")
        if needs_probabilities and model in self.evidence.markers:
            raise NothingToShow(f"This view needs probabilities, and {model} is a raw marker.")
        return model

    def lines(self, model: str, *, with_markers: bool = False) -> dict[str, Style]:
        """For curves of many points: the styles in drawing order, with no symbols, and this model on top."""
        drawn = emphasising(self.styles, model).items()
        return {n: replace(style, marker="") for n, style in drawn if with_markers or n not in self.evidence.markers}

    def ranking(self, model: str) -> Verdict:
        return judge_ranking(self.evidence, model, self.n_models)

    def calibration(self, model: str) -> Calibration:
        return judge_calibration(self.evidence, model)

    def benefit(self, model: str) -> Benefit:
        if isinstance(self.evidence, AllClasses):
            return Benefit("undefined", "Benefit is judged for one class at a time")
        return judge_benefit(self.evidence, model, self.ranking(model))

    @cached_property
    def choice(self) -> Choice:
        return judge_choice(self.evidence, self.models, self.readable, self.n_models, self.named)

    def next_step(self, model: str) -> NextStep:
        ranking, calibration = self.ranking(model), self.calibration(model)
        has_leader, has_test = self.choice.leader is not None, bool(self.harder_tests)
        return next_step(self.evidence, model, ranking, calibration, has_leader=has_leader, has_harder_test=has_test)

    def settle(self, selection: Selection) -> Selection:
        """Fill in the model and the threshold. A marker's cut-off stays as it was given, or open."""
        model = selection.learner if selection.learner in self.models else self.choice.leader or self.models[0]
        if model in self.evidence.markers:
            return replace(selection, learner=model)
        return replace(selection, learner=model, threshold=threshold_of(selection, base_rate(self.table())))


def assess_scores(data: Dataset) -> Assessment:
    """The columns of scores in a table, on all its rows."""
    refuse_classes(data.schema, "A column of scores")
    scores = {name: column.values for name, column in data.with_role("score").items()}
    columns = {name: [values] for name, values in scores.items()}
    evidence = FixedRows.of(data, np.arange(len(data)), columns, markers=raw_markers(scores))

    def place(name: str) -> tuple[bool, float]:
        is_marker = name in evidence.markers
        return is_marker, np.nan_to_num(evidence.estimate(AUC if is_marker else BRIER, name).value * (-1) ** is_marker)

    learners = {name: StoredLearner.of_score(name) for name in scores}
    return Assessment(
        evidence=evidence,
        models=tuple(sorted(scores, key=place)),
        styles={name: learner_style(name, learners) for name in scores},
        schema=data.schema,
        table=lambda: data,
        where=f"{data.name} ({data.schema.event})",
        tested_on="all the rows",
        n_models=len(scores),
    )


def assess_classes(data: Dataset, model: str, probabilities: np.ndarray) -> Assessment:
    """One model's probabilities for each of several classes, on all the rows."""
    return Assessment(
        evidence=AllClasses.of(data, model, probabilities),
        models=(model,),
        styles={model: learner_style(model, {model: StoredLearner.of_score(model)})},
        schema=data.schema,
        table=lambda: data,
        where=f"{data.name} ({outcome_words(data.schema)})",
        tested_on="all the rows",
        n_models=1,
    )


def outcome_words(schema: Schema, *, of_one_class: bool = False) -> str:
    """For a title."""
    if not schema.classes:
        return schema.event
    return f"{schema.event}, against the rest" if of_one_class else f"{len(schema.classes)} classes of {schema.target}"


def threshold_of(selection: Selection, share: float) -> float:
    """The one that was chosen; or else where the two costs break even; or else the base rate, rounded."""
    if selection.threshold is not None and 0 < selection.threshold < 1:
        return selection.threshold
    at = float(f"{share:.2g}")
    if (costs := selection.costs) and min(costs) > 0 and np.isfinite(costs).all():
        at = break_even(*costs)
    return min(max(at, 1e-6), 0.9999)
