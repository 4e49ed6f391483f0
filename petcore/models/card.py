"""What a model says about itself to whoever it is handed to."""

from dataclasses import dataclass, field
from datetime import date

import numpy as np

from petcore.data.classes import class_sizes
from petcore.importing.choices import as_flags
from petcore.learners.training import Training
from petcore.models.importance import Importance
from petcore.version import VERSION


@dataclass(frozen=True)
class Card:
    dataset: str
    source: str  # the file's name, without its folder
    flags: tuple[str, ...]  # the import choices, as on the command line
    credit: str
    n_rows: int
    n_positive: int
    seed: int
    version: str  # of PET Lab
    day: str  # of the training, as 2025-12-31
    group: str = ""  # the column whose rows belong together, such as the patient
    record: dict[str, str] = field(default_factory=dict)  # how the learner did in the study: paragraphs, by heading
    importance: Importance | None = None  # on the study's held-out rows
    updates: tuple[str, ...] = ()  # a sentence for each time that its intercept and slope were updated
    findings: tuple[str, ...] = ()  # what was found in the training table, and bears on the model
    class_sizes: tuple[int, ...] = ()  # with several classes, the training rows of each
    weighted_rate: float | None = None  # the share of positives, where sampling or censoring gave the rows weights

    @property
    def base_rate(self) -> float:
        return self.n_positive / self.n_rows if self.weighted_rate is None else self.weighted_rate

    @classmethod
    def of(cls, training: Training) -> "Card":
        data, origin = training.data, training.data.origin
        return cls(
            dataset=data.name,
            source=origin.source,
            flags=tuple(as_flags(origin.choices)),
            credit=origin.credit,
            n_rows=len(training.given_rows),
            n_positive=int(np.count_nonzero(training.labels)),
            seed=training.seed,
            version=VERSION,
            day=date.today().isoformat(),
            group=data.schema.recipe.group,
            findings=origin.findings,
            class_sizes=class_sizes(data, training.rows),
            weighted_rate=None if training.weights is None else training.base_rate,
        )
