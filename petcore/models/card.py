"""What a model says about itself to whoever it is handed to."""

from dataclasses import dataclass, field
from datetime import date

from petcore.data.dataset import Dataset
from petcore.importing.choices import as_flags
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

    @classmethod
    def of(cls, data: Dataset, n_rows: int, n_positive: int, seed: int) -> "Card":
        origin = data.origin
        return cls(
            dataset=data.name,
            source=origin.source,
            flags=tuple(as_flags(origin.choices)),
            credit=origin.credit,
            n_rows=n_rows,
            n_positive=n_positive,
            seed=seed,
            version=VERSION,
            day=date.today().isoformat(),
            group=data.schema.recipe.group,
            findings=origin.findings,
        )
