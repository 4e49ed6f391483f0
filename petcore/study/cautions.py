"""What a user should know of a data set before trusting a study's figures on it."""

from petcore.data.dataset import Dataset
from petcore.data.extras import own_table
from petcore.importing.checks import check
from petcore.importing.notices import Notice
from petcore.study.plan import Plan


def cautions(data: Dataset, plan: Plan) -> list[Notice]:
    """The design's notes on how the rows are split, then the warnings about the training table."""
    notes = [Notice("design", text, "warning") for text in plan.design.notes(data)]
    if where := plan.design.describe(data):
        notes.insert(0, Notice("design", where))
    warnings = check(own_table(data), plan.train_percents) if data.features else []
    if plan.design.evidence != "splits":  # only a shuffle parts the copies of a row
        warnings = [notice for notice in warnings if notice.name != "repeated-rows"]
    return notes + warnings
