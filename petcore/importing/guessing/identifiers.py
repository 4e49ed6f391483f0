"""Which columns to set aside unless asked: those that name or describe a row rather than measure it."""

import re

import numpy as np
import pyarrow.compute as pc

from petcore.importing.guessing.columns import Column
from petcore.importing.labels import ALWAYS_MISSING, fold, words_of
from petcore.importing.notices import Fix, Notice, count
from petcore.importing.raw_table import RawTable

FORM_STATUS = "the status of a REDCap form"

_SAVED_INDEX = re.compile(r"unnamed: ?0(\.\d+)?|__index_level_\d+__|row[ ._]?names?")
_INDEX = re.compile(r"|unnamed: ?\d+|index|level_0|\.\.\.1|#")
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z]I[dD]$")
_MAYBE_IDENTIFIER = re.compile(r"(id|(^|[\W_])(no|nr|num|number|key|code|row))\.?$", re.IGNORECASE)
_WHO = "record|patient|pat|pt|subject|subj|participant|person|respondent|customer|client|member|user|case|study"
_PERSON = re.compile(rf"({_WHO}) ?(id|no|nr|nbr|num|number|code)|id( ({_WHO}))?|pid|mrn|usubjid")
_MAYBE_PERSON = re.compile("patient|subject|participant")
_STATUSES = {"0", "1", "2", "incomplete", "unverified", "complete"}
_QUALTRICS = {
    *("startdate", "enddate", "status", "ipaddress", "progress", "duration (in seconds)", "finished", "recordeddate"),
    *("responseid", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference"),
    *("locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
}
_FEWEST_PEOPLE = 5
_ROWS_TO_SEARCH = 50_000  # for an identifier that repeats


def reason_to_set_aside(column: Column, table: RawTable) -> str:
    """A phrase such as 'an identifier', or '' for a column to keep."""
    cells = table.columns[column.name]
    heading = cells.heading.strip().casefold()
    if cells.aside:
        return cells.aside
    if _SAVED_INDEX.fullmatch(heading):
        return "a saved index"
    if heading in _QUALTRICS and "ResponseId" in table.columns and "RecordedDate" in table.columns:
        return "Qualtrics' record of the response"
    if column.kind == "text":
        return "an identifier" if _names_a_person(column, table) else "an identifier or free text"
    if table.declared or column.kind == "date":
        return ""
    if column.n_missing == len(column.values):
        return "" if any(notice.level == "fault" for notice in column.notices) else "empty"
    if _is_form_status(column, heading, table):
        return FORM_STATUS
    if _names_a_person(column, table):
        return "an identifier"
    if column.kind == "nominal":
        return "an identifier" if len(column.categories) > 20 and _IDENTIFIER.search(column.name) else ""
    return _reason_for_numbers(column, heading, table)


def repeats(column: Column, table: RawTable) -> list[Notice]:
    """For a column that was set aside: the warning that it is an identifier which several rows share."""
    if not (_IDENTIFIER.search(column.name) or _names_a_person(column, table)):
        return []
    texts = table.columns[column.name].texts(slice(_ROWS_TO_SEARCH))
    texts = texts.filter(~np.isnan(column.values[:_ROWS_TO_SEARCH]))
    n_distinct = len(pc.unique(texts))
    if not _FEWEST_PEOPLE <= n_distinct < len(texts):
        return []
    rows = f"the first {count(_ROWS_TO_SEARCH, 'row')}" if len(table) > _ROWS_TO_SEARCH else count(len(texts), "row")
    text = (
        f"set aside as an identifier, but it repeats: {n_distinct:,} values in {rows}. "
        "Keep the rows of each together, or they count as separate cases, which flatters the results."
    )
    fix = Fix("Keep together", {"group": column.name})
    return [Notice("repeated-identifier", text, "warning", (fix,), columns=(column.name,))]


def _from_redcap(table: RawTable) -> bool:
    return any(re.search(r"^redcap_|^record[_ ]id$|___\w+$|\(choice=", name, re.IGNORECASE) for name in table.columns)


def _is_form_status(column: Column, heading: str, table: RawTable) -> bool:
    if not (heading.endswith("_complete") or heading == "complete?"):
        return False
    seen = {fold(text) for text in table.columns[column.name].texts().unique().to_pylist()} - set(ALWAYS_MISSING)
    return seen <= _STATUSES and (not seen <= {"0", "1"} or _from_redcap(table))  # elsewhere, 0 and 1 are an answer


def _names_a_person(column: Column, table: RawTable) -> bool:
    words = words_of(column.name)
    # REDCap's first column is its record's identifier, under any name.
    is_record = column.name == next(iter(table.columns)) and any(name.startswith("redcap_") for name in table.columns)
    numbered = _MAYBE_PERSON.fullmatch(words) and all(re.search(r"\d", label) for label in column.categories)
    if not (is_record or numbered or _PERSON.fullmatch(words)):
        return False
    values = column.values[~np.isnan(column.values)][:_ROWS_TO_SEARCH]
    return column.kind == "text" or (not (values % 1).any() and len(np.unique(values)) >= _FEWEST_PEOPLE)


def _reason_for_numbers(column: Column, heading: str, table: RawTable) -> str:
    first = column.values[:100]
    if (first > np.floor(first)).any():
        return ""
    is_index = _INDEX.fullmatch(heading) and (heading or column.name == "column 1")
    is_named, may_be_named = _IDENTIFIER.search(column.name), _MAYBE_IDENTIFIER.search(column.name)
    is_run = column.ends[1] - column.ends[0] + 1 == len(column.values) - column.n_missing
    if not (is_index or is_named or may_be_named or is_run):
        return ""
    values = column.values[~np.isnan(column.values)]
    if (values != np.floor(values)).any():
        return ""
    n_distinct = len(np.unique(values))
    all_differ = n_distinct == len(values)
    if is_index and all_differ and values.max() < 100 * len(values):
        return "a row number"
    # The index of tables that were stacked repeats, and tells which table a row came from.
    is_unnamed = not heading and table.layout.get("header") != 0
    if is_index and (is_unnamed or (heading and 2 * (np.diff(values) == 1).sum() > len(values))):
        return "a saved index"
    if (is_named and (all_differ or n_distinct > 20)) or (may_be_named and all_differ and n_distinct >= 10):
        return "an identifier"
    counts_rows = is_run and all_differ and n_distinct >= (10 if values.min() in (0, 1) else 200)
    return "a row number" if counts_rows and len(table.columns) > 2 else ""
