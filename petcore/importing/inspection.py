"""All that a user should see of a table before a study: how it was read, and what the checks say."""

from dataclasses import replace
from typing import NamedTuple

from petcore.data.catalogue import CATALOGUE
from petcore.data.dataset import Dataset
from petcore.importing.checks import check
from petcore.importing.choices import Choices
from petcore.importing.column_reader import ColumnReader
from petcore.importing.facts import TableFacts
from petcore.importing.loading import dataset_from, reading_of
from petcore.importing.notices import Notice, gathered


class Inspection(NamedTuple):
    facts: TableFacts
    data: Dataset | None  # None while a question or fault stands in the way
    reader: ColumnReader  # of the table with its derived columns


def inspect_table(reader: ColumnReader, choices: Choices, source: object, *, trains: bool = True) -> Inspection:
    """Unless it `trains`, the table holds scores."""
    reading = reading_of(reader, choices, source, trains=trains)
    likely = [column.name for column in reading.facts.columns if column.role == "score"]
    if not trains and likely and not choices.scores:
        reading = reading_of(reader, replace(choices, scores=tuple(likely)), source, trains=False)
    if reading.facts.obstacle:
        return Inspection(reading.facts, None, reading.reader)
    data = dataset_from(reading, source)
    caveats = CATALOGUE[data.name].origin.notes if data.origin.credit else ()
    if trains:
        checks = check(data, train_percents=(10,))
    elif likely:
        checks = [Notice("scores", "taken as the probabilities to check.", columns=tuple(likely))]
    else:
        text = "No column stands out as probabilities, which run from 0 to 1. Give that role to one of them."
        checks = [Notice("no-scores", text, "warning")]
    notices = [*reading.facts.notices, *checks, *(Notice("caveat", text) for text in caveats)]
    return Inspection(replace(reading.facts, notices=tuple(gathered(notices))), data, reading.reader)
