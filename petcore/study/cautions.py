"""What a user should know of a data set before trusting a study's figures on it."""

from petcore.importing.checks import check
from petcore.importing.notices import Notice
from petcore.study.storage.reader import Study


def cautions(study: Study, dataset: str) -> list[Notice]:
    """The design's notes on how the rows are split, then the warnings about the training table."""
    data, design = study.dataset(dataset), study.plan.design
    notes = [Notice("design", text, "warning") for text in design.notes(data, study.tested(dataset))]
    if where := design.describe(data):
        notes.insert(0, Notice("design", where))
    return notes + (check(data, study.plan.train_percents) if data.features else [])
