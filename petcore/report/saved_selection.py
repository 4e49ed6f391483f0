"""The choices that a study keeps, so that its views and exports agree from one day to the next."""

from dataclasses import asdict, replace
from typing import Any

from petcore.report.exhibit import Selection
from petcore.study.storage.reader import Study
from petcore.study.storage.writer import store_choices

_KEPT = {
    "learner": str,
    "train_percent": float,
    "threshold": float,
    "false_positive_cost": float,
    "false_negative_cost": float,
}


def saved_selection(study: Study) -> Selection:
    """`settle` puts right any value that does not suit the study."""
    choices = study.choices()
    return replace(Selection(), **{key: choices[key] for key, kind in _KEPT.items() if type(choices.get(key)) is kind})


def save_selection(study: Study, selection: Selection) -> None:
    values = {key: kind(value) for key, kind in _KEPT.items() if (value := getattr(selection, key)) is not None}
    stored = study.choices()
    values |= {key: value for key, value in stored.items() if key not in _KEPT}
    if values != stored:
        store_choices(study.path, values)


def save_labels(study: Study, **keywords: Any) -> None:
    """As `Study.relabel`, but the study keeps them."""
    study.relabel(**keywords)
    store_choices(study.path, study.choices() | {"labels": asdict(study.file.labels)})
