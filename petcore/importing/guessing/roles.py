"""What each column is: one table of rules, from its name, its values and what the file declares."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from petcore.data.cells import distinct
from petcore.data.groups import row_hashes
from petcore.data.schema import Role
from petcore.importing.column_names import words_of
from petcore.importing.guessing import leaks, names
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.people import acts_as_id, keys_of, n_repeats
from petcore.importing.labels import ALWAYS_MISSING, fold
from petcore.importing.raw_table import RawTable

FORM_STATUS = "the status of a REDCap form"
_SAVED_INDEX = re.compile(r"unnamed: ?0(\.\d+)?|__index_level_\d+__|row[ ._]?names?")
_INDEX = re.compile(r"|unnamed: ?\d+|index|level_0|\.\.\.1|#")
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_])|[a-z]I[dD]$")
_MAYBE_IDENTIFIER = re.compile(r"(id|(^|[\W_])(no|nr|num|number|key|code|row))\.?$", re.IGNORECASE)
_QUALTRICS = {
    *("startdate", "enddate", "status", "ipaddress", "progress", "duration (in seconds)", "finished", "recordeddate"),
    *("responseid", "recipientlastname", "recipientfirstname", "recipientemail", "externalreference"),
    *("locationlatitude", "locationlongitude", "distributionchannel", "userlanguage"),
}
_FIRST_ROWS, _SAMPLE = 30_000, 5000  # a person's rows tend to stand together, so ids are sought in the first rows
FEW_PEOPLE, MANY_PEOPLE = 5, 20


@dataclass(frozen=True, eq=False)
class Clues:
    """What the rules may look at."""

    table: RawTable
    columns: dict[str, Column]
    target: str = ""
    outcome: np.ndarray | None = None  # 1 or 0 for each row, and NaN for one that is left out

    @cached_property
    def rows(self) -> np.ndarray:
        assert self.outcome is not None
        kept = np.flatnonzero(~np.isnan(self.outcome))
        return kept[:: 1 + len(kept) // _SAMPLE]

    @cached_property
    def labels(self) -> np.ndarray:
        assert self.outcome is not None
        return self.outcome[self.rows].astype(int)

    @cached_property
    def rows_of_both(self) -> tuple[np.ndarray, np.ndarray]:
        """A sample with enough of the rarer class in it, and its labels."""
        sides = [rows[:: 1 + len(rows) // _SAMPLE] for rows in (np.flatnonzero(self.outcome == k) for k in (0, 1))]
        return np.concatenate(sides), np.repeat([0, 1], list(map(len, sides)))

    @cached_property
    def follow_up(self) -> list[str]:
        return [name for name, column in self.columns.items() if name != self.target and _is_follow_up(column, self)]

    @cached_property
    def few_are_shares(self) -> bool:
        """Where most columns are scaled to 0 to 1, some fit the outcome by chance."""
        shares = sum(c.kind == "numeric" and leaks.is_share(c.values[:200]) for c in self.columns.values())
        return shares <= max(3, len(self.columns) / 4)

    @cached_property
    def unnamed_id(self) -> str | None:
        """The column with the most values, among those whose rows are alike as one person's are."""
        assert self.outcome is not None
        columns = [column for name, column in self.columns.items() if name != self.target]
        others = [column.values[:_FIRST_ROWS] for column in columns[:30]]
        found: dict[str, int] = {}
        if 4 * n_repeats(row_hashes(np.column_stack(others))) > len(others[0]):
            return None  # the rows are copies, which makes every column look like an id
        for column in dict.fromkeys([*columns[:15], *columns[-10:]]):
            cells = column.values[:_FIRST_ROWS]
            if column.kind == "date" or (cells[:200] % 1 > 0).any() or names.SITE.fullmatch(words_of(column.name)):
                continue
            keys = keys_of(column, self.table, slice(_FIRST_ROWS)) if column.kind == "text" else cells
            size = len(keys) - np.isnan(keys).sum() - n_repeats(keys)
            if size >= MANY_PEOPLE and 1.5 <= len(keys) / size <= 30 and np.isnan(keys).mean() < 0.1:
                rest = (other for other, each in zip(others, columns, strict=False) if each is not column)
                if acts_as_id(keys, self.outcome[:_FIRST_ROWS], rest, is_ordered=column.kind == "numeric"):
                    found[column.name] = size
        return max(found, key=found.__getitem__, default=None)


def _declared_aside(column: Column, clues: Clues) -> str:
    cells = clues.table.columns[column.name]
    heading = cells.heading.strip().casefold()
    if heading in _QUALTRICS and clues.table.is_survey:
        return "Qualtrics' record of the response"
    return cells.aside or ("a saved index" if _SAVED_INDEX.fullmatch(heading) else "")


def _is_empty(column: Column, clues: Clues) -> bool:
    is_faulty = any(notice.level == "fault" for notice in column.notices)
    return column.n_missing == len(column.values) and not (clues.table.declared or is_faulty)


def _is_form_status(column: Column, clues: Clues) -> bool:
    cells = clues.table.columns[column.name]
    if clues.table.declared or not re.search(r"(?i)_complete$|^complete\?$", cells.heading.strip()):
        return False
    seen = {fold(text) for text in cells.texts().unique().to_pylist()} - set(ALWAYS_MISSING)
    from_redcap = any(re.search(r"(?i)^redcap_|^record[_ ]id$|___\w+$|\(choice=", name) for name in clues.table.columns)
    statuses = {"0", "1", "2", "incomplete", "unverified", "complete"}
    return seen <= statuses and (from_redcap or not seen <= {"0", "1"})  # elsewhere, 0 and 1 are an answer


def _is_person(column: Column, clues: Clues) -> bool:
    words, table = words_of(column.name), clues.table
    # REDCap's first column is its record's identifier, under any name.
    is_record = column.name == next(iter(table.columns)) and any(name.startswith("redcap_") for name in table.columns)
    is_sure, may_be = bool(is_record or names.PERSON.fullmatch(words)), names.MAYBE_PERSON.fullmatch(words)
    if column.kind in ("nominal", "text"):
        first = [text for text in table.columns[column.name].texts(slice(20)).to_pylist() if text.strip()]
        is_sure = is_sure or bool(first and all(re.fullmatch(r"\S+@\S+\.\w+", text.strip()) for text in first))
    if column.kind in ("date", "text") or not (is_sure or may_be):
        return column.kind == "text" and bool(is_sure or may_be)
    levels = distinct(column.values[:_FIRST_ROWS])
    if table.declared and len(levels) == len(column.values[:_FIRST_ROWS]):
        return False  # such a file says that the column is a feature, and no rows need to stay together
    is_numbered = words in ("patient", "subject", "participant") and all(re.search(r"\d", c) for c in column.categories)
    return not (levels % 1).any() and len(levels) >= (FEW_PEOPLE if is_sure or is_numbered else MANY_PEOPLE)


def _row_number(column: Column, clues: Clues) -> str:
    table, heading = clues.table, clues.table.columns[column.name].heading.strip().casefold()
    if column.kind != "numeric" or table.declared or (column.values[:100] % 1 > 0).any():
        return ""
    is_index = _INDEX.fullmatch(heading) and (heading or column.name == "column 1")
    is_run = column.ends[1] - column.ends[0] + 1 == len(column.values) - column.n_missing
    values = column.values[~np.isnan(column.values)] if is_index or is_run else np.empty(0)
    if not len(values) or (values % 1).any():
        return ""
    all_differ = not n_repeats(values)
    if is_index and all_differ and values.max() < 100 * len(values):
        return "a row number"
    # The index of tables that were stacked repeats, and tells which table a row came from.
    is_unnamed = not heading and table.layout.get("header") != 0
    if is_index and (is_unnamed or (heading and 2 * (np.diff(values) == 1).sum() > len(values))):
        return "a saved index"
    counts_rows = is_run and all_differ and len(values) >= (10 if values.min() in (0, 1) else 200)
    return "a row number" if counts_rows and len(table.columns) > 2 else ""


def _is_identifier(column: Column, clues: Clues) -> bool:
    is_named = _IDENTIFIER.search(column.name)
    if column.kind != "numeric" or clues.table.declared:
        many = len(column.categories) > MANY_PEOPLE and not clues.table.declared
        return bool(is_named) and (many or column.kind == "text")
    if not (is_named or _MAYBE_IDENTIFIER.search(column.name)) or ((levels := distinct(column.values)) % 1).any():
        return False
    all_differ = len(levels) == len(column.values) - column.n_missing
    return (all_differ or len(levels) > MANY_PEOPLE) if is_named else (all_differ and len(levels) >= 10)


def _is_follow_up(column: Column, clues: Clues) -> bool:
    words, outcome = words_of(column.name), words_of(clues.target)
    is_event = bool(names.EVENT.fullmatch(outcome))
    if column.kind == "date":
        return is_event and bool(names.END_DATE.fullmatch(words))
    names_outcome = len(outcome) > 2 and outcome in words
    is_time = names_outcome or names.SPEAKS_OF_TIME.search(words) or "age" in words  # follow-up may be given as an age
    if column.kind != "numeric" or not is_time or not column.ends[0] >= 0:
        return False
    times, labels = column.values[clues.rows], clues.labels
    if len(distinct(times)) < 4 or 1900 < column.ends[0] <= column.ends[1] < 2100:
        return False
    as_event = words.replace(outcome, "event") if names_outcome else words  # "days to churn", beside "churn"
    if names.FOLLOW_UP.fullmatch(words) or (names.FOLLOW_UP.fullmatch(as_event) and "of" not in words):
        return True
    at_end = [np.mean(times[labels == label] == column.ends[1]) if (labels == label).any() else 0 for label in (0, 1)]
    if at_end[0] >= 0.4 and at_end[1] < at_end[0] / 4:  # those without the event were followed to the study's end
        return True
    is_duration = bool(names.DURATION.fullmatch(words))
    if is_duration and is_event and words not in ("day", "week", "month", "year"):
        return True
    if not (is_duration or names_outcome) or labels.min() == labels.max():
        return False
    return bool(np.mean(times[labels == 1] < np.median(np.nan_to_num(times[labels == 0]))) > 0.8)  # events come sooner


def _is_other_event(column: Column, clues: Clues) -> bool:
    words = words_of(column.name)
    is_named = names.OTHER_EVENT.fullmatch(words) or any(
        len(words) > 2 and words in words_of(n) for n in clues.follow_up
    )
    return bool(clues.follow_up and is_named) and 2 <= len(distinct(column.values[clues.rows])) <= 4


def _is_weight(column: Column, clues: Clues) -> bool:
    words = words_of(column.name)
    if column.name == clues.table.weight:
        return True
    if column.kind != "numeric" or not column.ends[1] > column.ends[0] >= 0:
        return False
    if names.COUNT.fullmatch(words) and len(clues.table) <= _SAMPLE and not (column.values % 1).any():
        # In a table of counts, each combination of a few categories has one row.
        rest = [c.values for c in clues.columns.values() if c is not column and not _row_number(c, clues)]
        rest = [values for values in rest if len(distinct(values)) < len(values)]
        is_crossed = rest and all(len(distinct(values)) <= 12 for values in rest)
        return bool(is_crossed) and not n_repeats(row_hashes(np.column_stack(rest)))
    if not names.MAYBE_WEIGHT.fullmatch(words):
        return bool(names.WEIGHT.fullmatch(words))
    # Unlike body weights, sampling weights have a few values far apart, or span a vast range, or have a mean of 1.
    cells = column.values[clues.rows]
    spread = column.ends[1] / cells.min(where=cells > 0, initial=column.ends[1])  # a survey may give a row no weight
    has_strata = len(distinct(cells)) <= min(12, len(cells) / 20) and spread > 5
    return bool(has_strata or spread > 300 or (column.ends[0] and abs(np.nanmean(cells) - 1) < 0.02))


def _is_score(column: Column, clues: Clues) -> bool:
    if column.kind != "numeric" or column.ends[0] < 0 or column.ends[1] > 1:
        return False
    cells = column.values[clues.rows]
    if names.SCORE.fullmatch(words_of(column.name)):
        return leaks.is_share(cells)
    return leaks.is_share(cells) and leaks.fits_as_probability(cells, clues.labels) and clues.few_are_shares


def _gives_away(column: Column, clues: Clues) -> bool:
    rows, labels = clues.rows_of_both
    cells = column.values[rows]
    if column.n_missing and leaks.is_filled_for_one_class(cells, labels):
        return True
    return leaks.gives_away(cells, len(column.categories), labels)


def _is_birth_date(column: Column, clues: Clues) -> bool:
    return column.kind == "date" and bool(names.BIRTH.fullmatch(words_of(column.name)))


def _is_site(column: Column, clues: Clues) -> bool:
    if column.kind == "date" or not names.SITE.fullmatch(words_of(column.name)):
        return False
    levels = distinct(column.values[clues.rows])
    return column.kind == "text" or (2 < len(levels) <= len(clues.rows) / 2 and not (levels % 1).any())


def _is_time(column: Column, clues: Clues) -> bool:
    return column.kind == "date" or (column.kind == "numeric" and bool(names.TIME.fullmatch(words_of(column.name))))


class Rule(NamedTuple):
    name: str  # of the notice that it gives
    role: Role
    action: Literal["set aside", "ask", "offer"]  # with "offer" it stays a feature, and a design may split by it
    applies: Callable[[Column, Clues], bool | str]  # a text takes the place of `what`
    what: str = ""  # finishes "It looks like …"
    danger: str = ""  # of using it as a feature
    caveat: str = ""  # what remains wrong when it is set aside


# The first rule that applies to a column decides. Those that set a column aside do not need the outcome.
RULES = (
    Rule("set-aside", "set aside", "set aside", _declared_aside),
    Rule("empty-column", "set aside", "set aside", _is_empty, "empty"),
    Rule("set-aside", "set aside", "set aside", _is_form_status, FORM_STATUS),
    Rule("set-aside", "person", "set aside", _is_person, "an identifier"),
    Rule("set-aside", "set aside", "set aside", _row_number),
    Rule("set-aside", "person", "set aside", _is_identifier, "an identifier"),
    Rule("set-aside", "set aside", "set aside", lambda c, _: c.kind == "text", "an identifier or free text"),
    Rule(
        "follow-up",
        "follow-up",
        "ask",
        lambda column, clues: column.name in clues.follow_up,
        "the time to the event or to the end of follow-up",
        "That is known only afterwards, so learning from it flatters every model.",
        "A row counts as negative however briefly it was followed, so the probabilities are for no fixed period.",
    ),
    Rule(
        "other-event",
        "set aside",
        "ask",
        _is_other_event,
        "another outcome, seen during follow-up",
        "If it is not known when the prediction is made, learning from it flatters every model.",
    ),
    Rule(
        "weight",
        "weight",
        "ask",
        _is_weight,
        "a sampling weight, or the number of cases in each row",
        "That tells how the rows were chosen, and learning from it can give the outcome away.",
        "The rows were not weighted, so the probabilities hold for these rows and not for their population.",
    ),
    Rule(
        "looks-like-score",
        "score",
        "ask",
        _is_score,
        "another model's probabilities",
        "If that model has seen these rows, learning from it flatters every learner.",
    ),
    Rule(
        "gives-away",
        "set aside",
        "ask",
        _gives_away,
        "a result of the outcome, since it all but gives the outcome away",
        "If it is known only afterwards, learning from it flatters every model.",
    ),
    Rule(
        "birth-date",
        "set aside",
        "ask",
        _is_birth_date,
        "a date of birth",
        "A saved model could hold these dates, which identify people. An age can be derived from it (--derive).",
    ),
    Rule("site", "site", "offer", _is_site),
    Rule("time", "time", "offer", _is_time),
)
UNNAMED_ID = Rule(
    "unnamed-id",
    "person",
    "ask",
    lambda column, clues: column.name == clues.unnamed_id,
    "an id, since the rows that share a value are alike",
    "If such rows are one person's and fall on both sides of a split, every model is flattered.",
)


def propose(column: Column, clues: Clues) -> Rule | None:
    """The rule that decides. Until the clues hold the outcome, only those that set a column aside are tried."""
    for rule in RULES:
        if (rule.action == "set aside") == (clues.outcome is None) and (found := rule.applies(column, clues)):
            return rule._replace(what=found) if isinstance(found, str) else rule
    return None


def repeating_id(ids: list[Column], keys: Callable[[str], np.ndarray]) -> str | None:
    """Of the columns that are ids, the one to keep rows together by: a family's rather than its members'."""
    sizes, any_unique = {}, False
    for column in ids:
        n_repeated = n_repeats(keys(column.name))
        size, any_unique = len(column.values) - column.n_missing - n_repeated, any_unique or not n_repeated
        if n_repeated and size >= FEW_PEOPLE and not names.SITE.fullmatch(words_of(column.name)):
            sizes[column.name] = size
    many = [name for name, size in sizes.items() if size >= MANY_PEOPLE]
    if people := [n for n in many if names.PERSON.fullmatch(words_of(n)) or names.MAYBE_PERSON.fullmatch(words_of(n))]:
        return min(people, key=sizes.__getitem__)
    return max(many or ([] if any_unique else list(sizes)), key=sizes.__getitem__, default=None)
