"""A study as scripts and topics see it: one design at a time."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.packing import Description
from petcore.designs.design import Design
from petcore.errors import PetError, unknown
from petcore.files import reporting, user_path
from petcore.study.labels import Labels
from petcore.study.plan import Arm, Plan
from petcore.study.records import FitKey, StoredLearner
from petcore.study.splits import Rows, draw_rows
from petcore.study.storage.format3 import DETAILS
from petcore.study.storage.study_file import StudyFile

if TYPE_CHECKING:
    import pandas as pd

    from petcore.evaluation.classes import Loss
    from petcore.evaluation.counts import Counts
    from petcore.evaluation.predictions import Predictions
    from petcore.models.model import Model


class Study:
    """A study as it stood when it was opened. Get one from `open_study` or `run_study`.

    `scores`, `failures` and `designs` cover all of it. The rest is about one design at one class share, which `under`
    chooses. Until then it is the first test table or, if there is none, the first design, at the natural share.
    """

    def __init__(self, file: StudyFile, design: Design | None = None, class_share: float | None = None) -> None:
        self.file, self.class_share = file, class_share
        self.chosen_design = design
        self._views: dict[tuple[Design, float | None], Study] = {}
        self._plan: tuple[Plan, Plan] | None = None  # the file's, and this part of it
        self._fits: tuple[pd.DataFrame, pd.DataFrame] | None = None  # likewise

    def __repr__(self) -> str:
        return f"<Study {self.path.name}: {self.n_finished:,} of {self.n_fits:,} fits>"

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def version(self) -> str:
        return self.file.version

    @property
    def learners(self) -> dict[str, StoredLearner]:
        return {name: self.file.learners[name] for name in self.plan.learners}

    @property
    def n_finished(self) -> int:
        return self.file.n_finished

    @property
    def n_fits(self) -> int:
        return self.file.plan.n_fits

    @property
    def designs(self) -> tuple[str, ...]:
        """Their names, as `scores` has them: the internal ones first, and test tables last."""
        return tuple(design.name for design in self.file.plan.designs)

    def refresh(self) -> None:
        self.file.refresh()
        with suppress(msgspec.ValidationError):  # a choice may be of any type
            if (labels := msgspec.convert(self.choices().get("labels", {}), Labels)) != self.file.labels:
                self.file.relabel(labels)

    def relabel(self, **keywords: Any) -> None:
        """Change how columns and the outcome are shown, until the next `refresh`. The file is not changed.

        The keywords are `label`, `unit`, `order`, `event`, `positive_name` and `negative_name`, as in `load_dataset`.
        """
        file = self.file
        file.relabel(file.labels.edited(file.descriptions.values(), keywords, len(file.plan.datasets)))

    def failures(self) -> list[str]:
        """A sentence for each fit that failed when it was last tried."""
        return self.file.failures()

    def choices(self) -> dict[str, Any]:
        return self.file.choices()

    def scores(self) -> "pd.DataFrame":
        """A row for each fit: dataset, learner, train_percent, repeat, fold, design, class_share, n_train, n_test and
        the metrics. `class_share` is NaN where the training rows have the natural share of positives.
        """
        return self.file.fits().drop(columns=list(DETAILS))

    def under(self, design: str | None = None, class_share: float | None = None) -> "Study":
        """The same study under the design of that name, or under this one's."""
        if design is not None and design not in self.designs:
            raise unknown("design", str(design), self.designs)
        key = self.plan.design if design is None else self.file.plan.designs[self.designs.index(design)], class_share
        if key not in self._views:
            self._views[key] = Study(self.file, *key)
            self._views[key]._views = self._views
        return self._views[key]

    def for_class(self, positive: str, loss: "Loss | None" = None) -> "Study":
        """With several classes: the study as it stands, whose tables, counts and held-out rows are for this one."""
        return Study(self.file.for_class(positive, loss), self.chosen_design, self.class_share)

    def internal(self, dataset: str) -> "Study | None":
        """The design under which a model for this data set is chosen. None if it has only test tables."""
        designs = [arm.design for arm in self.file.plan.arms if arm.dataset == dataset and not arm.design.test_table]
        return self.under(min(designs, key=lambda design: design.rank).name) if designs else None

    @property
    def plan(self) -> Plan:
        whole = self.file.plan
        if self._plan is None or self._plan[0] is not whole:
            tests = (design for design in whole.designs if design.test_table and not whole.datasets[1:])
            self._plan = whole, whole.under(self.chosen_design or next(tests, whole.design)).at(self.class_share)
        return self._plan[1]

    @property
    def descriptions(self) -> dict[str, Description]:
        """Of what `dataset` gives."""
        return {name: _as_prepared(self.file.descriptions[name], self.plan.design) for name in self.plan.datasets}

    def dataset(self, name: str) -> Dataset:
        """The table that is learned from."""
        return self.file.tables(name, self.plan.design).own

    def tested(self, dataset: str) -> Dataset:
        """The table that holds the test rows: the data set itself, or its test table."""
        return self.file.tables(dataset, self.plan.design).tested

    def _arm(self, dataset: str, train_percent: float) -> Arm:
        return Arm(dataset, self.plan.design, train_percent, self.class_share)

    def split(self, dataset: str, train_percent: float, repeat: int = 1, fold: int = 1) -> Rows:
        """Training rows of `dataset`, and test rows of `tested`."""
        tables = self.file.tables(dataset, self.plan.design)
        return draw_rows(self._arm(dataset, train_percent), tables, self.plan.seed, repeat, fold)

    def fits(self) -> "pd.DataFrame":
        """The scores with each fit's details, in the plan's order. The frame is shared: do not change it."""
        every = self.file.fits()
        if self._fits is None or self._fits[0] is not every:
            shares = every["class_share"].fillna(0)
            ours = every[(every["design"] == self.plan.design.name) & (shares == (self.class_share or 0))]
            self._fits = every, ours.drop(columns=["design", "class_share"]).reset_index(drop=True)
        return self._fits[1]

    def keys(self, dataset: str, learner: str, train_percent: float) -> list[FitKey]:
        """The finished fits of one learner at one size, by repeat and fold."""
        return self.file.keys(self._arm(dataset, train_percent), learner)

    def counts(self, dataset: str, learner: str, train_percent: float) -> "list[Counts]":
        """One for each of `keys`."""
        return self.file.counts(self._arm(dataset, train_percent), learner)

    def held_out(
        self, dataset: str, learner: str, train_percent: float, repeat: int | None = None
    ) -> "dict[FitKey, Predictions]":
        """For each finished fit, or for every fold of one repeat. What was not kept is trained again."""
        from petcore.evaluation.predictions import Predictions

        arm, keys = self._arm(dataset, train_percent), self.keys(dataset, learner, train_percent)
        kept = dict(zip(keys, self.file.predictions(arm, learner), strict=True))
        if repeat is not None:
            keys = [FitKey(arm, learner, repeat, fold) for fold in range(1, arm.design.n_folds + 1)]

        def made_again(key: FitKey) -> Predictions:
            if not self.file.learners[learner].is_score:
                return self.refit(dataset, learner, train_percent, key.repeat, key.fold)[1]
            tested, rows = self.tested(dataset), self.split(dataset, train_percent, key.repeat, key.fold).test
            return Predictions.of(tested, rows, tested.with_role("score")[learner].values[rows])

        return {key: kept.get(key) or made_again(key) for key in keys}

    def held_out_classes(self, dataset: str, learner: str, train_percent: float) -> "dict[FitKey, Predictions]":
        """As `held_out`, with a column of probabilities for each of several classes."""
        arm = self._arm(dataset, train_percent)
        return dict(zip(self.file.keys(arm, learner), self.file.class_predictions(arm, learner), strict=True))

    def held_out_in_repeat(self, dataset: str, learner: str, train_percent: float, repeat: int) -> "Predictions":
        """All the folds of one repeat together."""
        from petcore.evaluation.predictions import joined

        return joined(list(self.held_out(dataset, learner, train_percent, repeat).values()))

    def refit(
        self, dataset: str, learner: str, train_percent: float, repeat: int = 1, fold: int = 1
    ) -> "tuple[Model, Predictions]":
        """A fit's model, trained again, and what it says of the fit's test rows."""
        from petcore.study.refit import refit  # which loads the engine

        return refit(self.file, FitKey(self._arm(dataset, train_percent), learner, repeat, fold))

    def predictions(self, dataset: str, learner: str, design: str | None = None) -> "pd.DataFrame":
        """Each test row's probability at the largest training size, under this design or another of `designs`.

        The columns are train_percent, repeat, fold, row, label and probability. With several classes, `label` is the
        class's name, and there is a `probability_LABEL` for each.
        `row` counts from 0 in the table that was tested on, and `fold` from 1.
        """
        import pandas as pd

        view = self.under(design, self.class_share) if design else self.holding(dataset)
        for what, name, known in (("data set", dataset, view.plan.datasets), ("learner", learner, view.plan.learners)):
            if name not in known:
                raise unknown(what, str(name), known)
        sizes = [size for size in view.plan.train_percents if view.keys(dataset, learner, size)]
        tested = view.tested(dataset)
        classes, numbers = tested.schema.classes, tested.row_numbers - 1
        labels = tested.labels if tested.classes is None else tested.classes
        found = (view.held_out_classes if classes else view.held_out)(dataset, learner, sizes[-1]) if sizes else {}
        parts = [
            np.broadcast_arrays(
                sizes[-1],
                key.repeat,
                key.fold,
                numbers[each.rows],
                labels[each.rows],
                *np.atleast_2d(each.probabilities.T),
            )
            for key, each in found.items()
        ]
        columns = ["train_percent", "repeat", "fold", "row", "label"]
        columns += [f"probability_{label}" for label in classes] or ["probability"]
        frame = pd.DataFrame(np.hstack([np.empty((len(columns), 0)), *parts]).T, columns=columns)
        frame = frame.astype(dict.fromkeys(columns[1:5], "int64"))
        return frame.assign(label=np.array(classes)[frame["label"]]) if classes else frame

    def holding(self, dataset: str | None) -> "Study":
        """This view if it has the data set, and else the first that does."""
        views = (self, *map(self.under, self.designs))
        return next((view for view in views if dataset in view.plan.datasets), self)


def _as_prepared(about: Description, design: Design) -> Description:
    extras = tuple((feature, role) for feature, role in about.extras if design.sees(feature.name, role))
    if design.splits_by:
        features = tuple(feature for feature in about.schema.features if feature.name != design.splits_by[0])
        about = replace(about, schema=replace(about.schema, features=features))
    return about if extras == about.extras else replace(about, extras=extras)


def open_study(path: str | os.PathLike[str]) -> Study:
    """Open a study file. Nothing is recomputed, and nothing in the file is ever executed."""
    file = user_path(path)
    with reporting(file, "read"):
        if file.is_dir():
            raise PetError(f"{path} is a folder, not a study.")
        if not file.is_file():
            raise PetError(f"There is no study at {path}.")
    study = Study(StudyFile(file.absolute()))
    study.refresh()
    return study
