"""The rows of a second table that a model can fairly be judged on: eligible, with an outcome, and new to it."""

from dataclasses import replace
from typing import Any

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.groups import numbered, row_hashes
from petcore.errors import PetError
from petcore.files import command_line
from petcore.importing.expressions.syntax import as_name
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.outcome import as_classes
from petcore.importing.guessing.people import are_same_people, keys_of, mixed_rows, n_repeats
from petcore.importing.guessing.roles import Clues, propose, repeating_id
from petcore.importing.labels import fold, key_name
from petcore.importing.loading import naming
from petcore.importing.notices import Notice, count, findings_in, gathered, quoted
from petcore.importing.reading import NOT_KNOWN, leave_out
from petcore.importing.second_table import SecondTable
from petcore.importing.side_columns import side_columns


def with_outcomes(rows: SecondTable, group: str = "", trained: Dataset | None = None) -> Dataset:
    """`group` is the id by which the training rows were kept together. Given those rows, their people are left out."""
    schema, notices, left_out = rows.schema, list(rows.notices), dict(rows.table.left_out)
    with naming(rows.source):
        if (labels := rows.outcomes()) is None:
            match = command_line(["--match", f"{as_name(schema.target)} = COLUMN"])
            raise PetError(
                f"It lacks the outcome column {quoted(schema.target)}. If that has another name, say so ({match})."
            )
        kept, meeting = np.ones(len(labels), bool), rows.meeting_filter()
        for condition in schema.recipe.where:
            if condition in meeting and (meeting[condition] & kept).any():
                notices += leave_out(kept, ~meeting[condition], f"Not meeting {condition}", left_out)
            else:  # as when a filter chose the training years
                why = "no row here meets it" if condition in meeting else "this table lacks a column for it"
                notices.append(
                    Notice("filter", f"The training table's filter {condition} was not applied: {why}.", "finding")
                )
        notices += leave_out(kept, np.isnan(labels), NOT_KNOWN, left_out)
        if not kept.any():
            raise PetError(f"The outcome {quoted(schema.target)} has no values.")

        reader, data = rows.reader, replace(rows.data, labels=np.nan_to_num(labels))
        read = {column.name for column in rows.columns.values() if column.kind != "nominal"}
        columns = reader.all({name: None for name in reader.table.columns if name not in read}, rows.choices)
        columns |= {column.name: column for column in rows.columns.values() if column.name in read}
        others = {name: column for name, column in columns.items() if fold(name) != fold(schema.target)}
        keys = _keys(rows, others, group, notices)
        if trained and not trained.origin.choices.get("no_group"):
            notices += _leave_out_trained(rows, others, data, trained, kept, left_out)
            notices += _leave_out_copies(data, trained, kept, left_out)
    notices = gathered(notices)
    notes, n_read = tuple(notice.sentence for notice in notices), (len(kept) + sum(rows.table.left_out.values()),)
    origin = replace(data.origin, notes=notes, n_read=n_read, findings=findings_in(notices), left_out=left_out)
    aside = side_columns(reader, rows.choices, others.values(), (), np.ones(len(kept), bool))
    return replace(data, groups=None if keys is None else numbered(keys), origin=origin, set_aside=aside).take(kept)


def outcome_choices(rows: SecondTable, group: str) -> dict[str, Any]:
    """The import choices that give this table, read by itself, the outcome and groups that it has here."""
    schema, labels, recipe = rows.schema, rows.outcomes(), rows.schema.recipe
    assert labels is not None
    conditions = [condition for condition, meeting in rows.meeting_filter().items() if meeting.any()]
    has_inputs = {name: text for name, text in recipe.derived if name in rows.derived}
    steps = [*rows.choices.derive, *(f"{as_name(name)} = {text}" for name, text in has_inputs.items())]
    needs_steps = conditions or schema.target in has_inputs or {schema.target, group} & rows.matched
    name = rows.reader.names.find("column", schema.target)
    choices: dict[str, Any] = {"derive": steps if needs_steps else [], "where": conditions, "target": name}
    column = rows.reader.one(name, None, rows.reader.conventions(rows.choices))
    if column.kind == "numeric" and schema.outcome.threshold is not None and schema.target not in rows.matched:
        choices |= {"threshold": schema.outcome.threshold, "positive": schema.positive}
    else:
        column = as_classes(column) if column.kind == "numeric" else rows.reader.as_labels(name, rows.choices)
        choices["positive"] = [column.categories[int(code)] for code in np.unique(column.values[labels == 1])]
    return choices | {"missing": list(rows.choices.missing), "group": (group and rows.reader.names.get(group)) or None}


def _keys(rows: SecondTable, columns: dict[str, Column], group: str, notices: list[Notice]) -> np.ndarray | None:
    """What keeps this table's rows together: the training table's id, or else one of its own that repeats."""
    table = rows.reader.table
    if isinstance(rows.source, Dataset):
        return rows.source.groups
    if group and rows.lacks(group):
        return None
    if group and (name := rows.reader.names.get(group)):
        return keys_of(columns[name], table)
    features, clues = {column.name for column in rows.columns.values()}, Clues(table, columns)
    rules = {name: propose(column, clues) for name, column in columns.items() if name not in features}
    ids = [columns[name] for name, rule in rules.items() if rule and rule.role == "person"]
    if name := repeating_id(ids, lambda name: keys_of(columns[name], table)):
        text = "this id repeats, so the rows of each count as one case in the intervals."
        notices.append(Notice("repeated-identifier", text, "finding", columns=(name,)))
        return keys_of(columns[name], table)
    if group and not ids:
        match, without = (
            command_line(each) for each in (["--match", f"{as_name(group)} = COLUMN"], ["--without", group])
        )
        raise PetError(
            f"It lacks the column {quoted(group)}, which tells whose rows belong together. Name the column that does "
            f"({match}), or say that each row is a case of its own ({without})."
        )
    return None


def _leave_out_trained(
    rows: SecondTable,
    columns: dict[str, Column],
    data: Dataset,
    trained: Dataset,
    kept: np.ndarray,
    left_out: dict[str, int],
) -> list[Notice]:
    """Two tables may each number their people from 1, so shared ids count only if their rows are alike."""
    aside = {column.name: column.values for column in trained.set_aside}
    person = next((name for name in trained.schema.recipe.roles if key_name(name) in aside), "")
    if not person or rows.lacks(person) or not (name := rows.reader.names.get(person)):
        return []
    theirs, keys = aside[key_name(person)], np.where(kept, keys_of(columns[name], rows.reader.table), np.nan)
    if not (shared := np.isin(keys, theirs)).any():
        return []
    n_people = int(shared.sum()) - n_repeats(keys[shared])
    if not are_same_people(theirs, keys, *(np.column_stack([d.labels, d.values[:, :200]]) for d in (trained, data))):
        text = f"{count(n_people, 'value')} also occur in training, in unlike rows, so they count as other people."
        return [Notice("shared-ids", text, "finding", columns=(person,))]
    if 2 * shared.sum() > kept.sum():
        raise PetError(
            f"By {quoted(person)}, {n_people:,} of its people are in the training table too, so it is no test on new "
            f"people. Join the tables, whose rows are then split by person; or, to test on later rows of the same "
            f"people, say so ({command_line(['--without', person])})."
        )
    return leave_out(kept, shared, f"In the training table too, by {person}", left_out)


def _leave_out_copies(data: Dataset, trained: Dataset, kept: np.ndarray, left_out: dict[str, int]) -> list[Notice]:
    if not data.features:
        return []
    theirs = row_hashes(trained.values, trained.labels)
    if not (copied := kept & np.isin(row_hashes(data.values, data.labels), theirs)).any():
        return []
    by_chance = np.isin(row_hashes(mixed_rows(data.values, data.labels), data.labels), theirs).sum()
    if copied.sum() < 5 * (by_chance + 1):
        return []
    if 2 * copied.sum() > kept.sum():  # it is the training table, and was named on purpose
        text = (
            f"{copied.sum():,} of the {kept.sum():,} test rows also occur in training, in every feature and the "
            "outcome. So this shows how the models fit their own rows, which flatters them, and is no validation."
        )
        return [Notice("training-rows", text, "warning")]
    return leave_out(kept, copied, "Copies of rows that also occur in training", left_out)
