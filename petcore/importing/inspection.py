"""All that a user should see of a table before a study: how it was read, and what the checks say."""

from collections.abc import Sequence
from dataclasses import replace

from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Dataset
from petcore.importing.checks import check
from petcore.importing.choices import Choices
from petcore.importing.findings import Findings
from petcore.importing.loading import dataset_from
from petcore.importing.notices import Notice, gathered
from petcore.importing.reading import ColumnReader, Reading


def inspect_table(
    reader: ColumnReader, choices: Choices, source: object, train_percents: Sequence[float] = (10,)
) -> tuple[Findings, Dataset | None]:
    """There is no data set while a question or fault stands in the way."""
    reading = Reading(reader, choices)
    if reading.findings.obstacle:
        return reading.findings, None
    data = dataset_from(reading, source)
    caveats = CATALOGUE[data.name].origin.notes if data.origin.credit else ()
    notices = [*reading.findings.notices, *check(data, train_percents), *(Notice("caveat", text) for text in caveats)]
    return replace(reading.findings, notices=tuple(gathered(notices))), data
