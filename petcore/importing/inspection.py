"""All that a user should see of a table before a study: how it was read, and what the checks say."""

from dataclasses import replace

from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Dataset
from petcore.importing.checks import check
from petcore.importing.choices import Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.facts import TableFacts
from petcore.importing.loading import dataset_from, reading_of
from petcore.importing.notices import Notice, gathered


def inspect_table(
    reader: ColumnReader, choices: Choices, source: object, *, trains: bool = True
) -> tuple[TableFacts, Dataset | None]:
    """There is no data set while a question or fault stands in the way. Unless it `trains`, it holds scores."""
    reading = reading_of(reader, choices, source, trains=trains)
    likely = [column.name for column in reading.facts.columns if column.role == "score"]
    if not trains and likely and not choices.scores:
        reading = reading_of(reader, replace(choices, scores=tuple(likely)), source, trains=False)
    if reading.facts.obstacle:
        return reading.facts, None
    data = dataset_from(reading, source)
    caveats = CATALOGUE[data.name].origin.notes if data.origin.credit else ()
    if trains:
        checks = check(data, train_percents=(10,))
    elif likely:
        checks = [Notice("scores", "taken as the probabilities to check.", columns=tuple(likely))]
    else:
        text = "No column stands out as probabilities, which run from 0 to 1. You can name one on the next page."
        checks = [Notice("no-scores", text, "warning")]
    notices = [*reading.facts.notices, *checks, *(Notice("caveat", text) for text in caveats)]
    return replace(reading.facts, notices=tuple(gathered(notices))), data
