"""All that a user should see of a table before a study: how it was read, and what the checks say."""

from dataclasses import replace

from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Dataset
from petcore.importing.checks import check, check_scores
from petcore.importing.choices import Choices
from petcore.importing.findings import Findings
from petcore.importing.loading import dataset_from
from petcore.importing.notices import Notice, gathered
from petcore.importing.reading import ColumnReader, Reading


def inspect_table(
    reader: ColumnReader, choices: Choices, source: object, *, trains: bool = True
) -> tuple[Findings, Dataset | None]:
    """There is no data set while a question or fault stands in the way. Unless it `trains`, it holds scores."""
    reading = Reading(reader, choices)
    if reading.findings.obstacle:
        return reading.findings, None
    data = dataset_from(reading, source)
    caveats = CATALOGUE[data.name].origin.notes if data.origin.credit else ()
    checks = check(data, train_percents=(10,)) if trains else check_scores(data)
    notices = [*reading.findings.notices, *checks, *(Notice("caveat", text) for text in caveats)]
    return replace(reading.findings, notices=tuple(gathered(notices))), data
