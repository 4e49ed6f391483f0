"""What a report is about: one model and threshold, under each way in which it was validated."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from petcore.analysis.grid import mean
from petcore.data.dataset import Dataset
from petcore.report.exhibit import NothingToShow, Selection
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.defaults import settle
from petcore.report.topics.registry import TOPICS
from petcore.report.topics.scope import scope
from petcore.study.storage.reader import Study

_NAMES = {"site": "Internal–external", "time": "Temporal", "external": "External"}  # by the design's kind


@dataclass(frozen=True)
class Validation:
    name: str  # such as "External validation 2"
    part: Assessment
    view: Study | None = None  # the study under its design; None where nothing was trained
    train_percent: float = 100.0
    n_trained: float = 0.0  # rows, in the mean fit


@dataclass(frozen=True)
class Account:
    data: Dataset  # that the model was developed on; or else the table of scores
    model: str
    validations: list[Validation]  # internal ones first
    selection: Selection  # with the threshold filled in
    asked: Selection  # as the user left it
    study: Study | None = None  # None where nothing was trained

    @property
    def tables(self) -> dict[str, Dataset]:
        """The development data and each test table, by what the report calls them."""
        tests = {v.name: v.part.table() for v in self.validations if v.view and v.view.plan.design.test_table}
        return {"Development" if self.study else "Validation": self.data} | tests

    @property
    def is_marker(self) -> bool:
        return self.model in self.validations[0].part.evidence.markers


def of_scores(part: Assessment, asked: Selection) -> Account:
    selection = part.settle(asked)
    return Account(part.table(), part.focus(selection), [Validation("Validation", part)], selection, asked)


def of_study(study: Study, dataset: str, asked: Selection) -> Account:
    """A design under which the model has no results is left out."""
    study, asked = study.holding(dataset), replace(asked, dataset=dataset, hidden=frozenset())
    if asked.learner is not None and asked.learner not in study.plan.learners:
        study = next((view for view in map(study.under, study.designs) if asked.learner in view.plan.learners), study)
    selection, found = settle(study, TOPICS["threshold"], asked), []
    if not study.plan.design.trains:
        return of_scores(scope(study, selection).assessment, asked)
    for view in (view for view in map(study.under, study.designs) if dataset in view.plan.datasets):
        size = settle(view, TOPICS["threshold"], asked).train_percent
        with suppress(NothingToShow):
            fits = scope(view, replace(selection, train_percent=size))
            name, n_trained = _NAMES.get(view.plan.design.kind, "Internal"), mean(fits.grid["n_train"].ravel())
            if selection.learner in fits.grid.learners and size:
                found.append(Validation(f"{name} validation", fits.assessment, view, size, float(n_trained)))
    if not found or selection.learner is None:
        raise NothingToShow(f"{selection.learner} has no results on {dataset} yet. Run the rest of the study.")
    names, seen = [each.name for each in found], Counter[str]()
    for place, name in enumerate(names):
        seen[name] += 1
        found[place] = replace(found[place], name=f"{name} {seen[name]}" if names.count(name) > 1 else name)
    return Account(study.dataset(dataset), selection.learner, found, selection, asked, study)
