"""The rows of a second table that a model can fairly be judged on: eligible, with an outcome, and new to it."""

from dataclasses import replace
from typing import Any

import numpy as np

from petcore.data.dataset import OUTCOME_ROLES, Dataset
from petcore.data.groups import labelled_hashes, numbered
from petcore.data.schema import Recipe
from petcore.errors import Misfit, PetError
from petcore.files import command_line
from petcore.importing.column_names import key_name
from petcore.importing.expressions.syntax import as_name
from petcore.importing.guessing.columns import Column
from petcore.importing.guessing.outcome import as_classes
from petcore.importing.guessing.people import are_same_people, keys_of, mixed_rows, n_repeats
from petcore.importing.guessing.roles import Clues, propose, repeating_id
from petcore.importing.labels import fold
from petcore.importing.loading import naming
from petcore.importing.notices import Notice, findings_in, gathered
from petcore.importing.second_table import SecondTable
from petcore.importing.side_columns import side_columns
from petcore.importing.targets import RowFlow, Targets, targets_of
from petcore.words import quoted


def with_outcomes(rows: SecondTable, group: str = "", trained: Dataset | None = None) -> Dataset:
    """`group` is the id by which the training rows were kept together. Given those rows, their people are left out."""
    schema, flow = rows.schema, RowFlow.of(rows.table, [])
    with naming(rows.source):
        meeting = rows.meeting_filter()
        for condition in schema.recipe.where:
            if condition in meeting and (meeting[condition] & flow.kept).any():
                flow.leave_out(~meeting[condition], f"Not meeting {condition}")
            else:  # as when a filter chose the training years
                why = "no row here meets it" if condition in meeting else "this table lacks a column for it"
                text = f"The training table's filter {condition} was not applied: {why}."
                flow.notices.append(Notice("filter", text, "finding"))
        targets = _targets(rows, flow)
        if not flow.kept.any():
            raise PetError(f"The outcome {quoted(schema.target)} has no values.")

        reader, data = rows.reader, replace(rows.data, labels=np.nan_to_num(targets.labels))
        read = {column.name: column for column in rows.columns.values() if column.kind != "nominal"}
        columns = reader.all({name: None for name in reader.table.columns if name not in read}, rows.choices) | read
        others = {name: column for name, column in columns.items() if fold(name) != fold(schema.target)}
        keys = _keys(rows, others, group, flow.notices)
        if trained and not trained.origin.choices.get("no_group"):
            _leave_out_trained(rows, others, data, trained, flow)
            _leave_out_copies(data, trained, flow)
    notices = gathered([*rows.notices, *flow.notices])
    notes, n_read = tuple(notice.sentence for notice in notices), (len(data) + sum(rows.table.left_out.values()),)
    origin = replace(data.origin, notes=notes, n_read=n_read, findings=findings_in(notices), left_out=flow.left_out)
    aside = side_columns(reader, rows.choices, others.values(), (), np.ones(len(data), bool))
    data = replace(data, groups=None if keys is None else numbered(keys), origin=origin, set_aside=aside)
    return targets.applied_to(data.take(flow.kept), flow.kept)


def _targets(rows: SecondTable, flow: RowFlow) -> Targets:
    schema, recipe, given = rows.schema, rows.schema.recipe, rows.source
    if (codes := rows.outcome_codes()) is None:
        match = command_line(["--match", f"{as_name(schema.target)} = COLUMN"])
        text = f"It lacks the outcome column {quoted(schema.target)}. If that has another name, say so ({match})."
        raise Misfit(text, schema.target)
    has_counts = recipe.counts and rows.reader.names.get(recipe.counts) and not rows.lacks(recipe.counts)
    weights = "" if rows.lacks(recipe.weights) else recipe.weights
    recipe = replace(recipe, outcome=schema.outcome, weights=weights, counts=recipe.counts if has_counts else "")
    if not isinstance(given, Dataset):
        return targets_of(recipe, codes, rows.column, flow)
    # A data set has been through these steps already.
    horizons = [rule.by_horizon and rule.by_horizon.horizon for rule in (schema.outcome, given.schema.outcome)]
    if horizons[0] != horizons[1]:
        raise PetError("It was not read with the training table's follow-up and horizon.")
    targets = targets_of(Recipe(replace(schema.outcome, by_horizon=None)), codes, rows.column, flow)
    own = (column for column in given.extras if column.role in OUTCOME_ROLES and column.role != "class")
    return replace(targets, extras=(*targets.extras, *own))


def outcome_choices(rows: SecondTable, group: str) -> dict[str, Any]:
    """The import choices that give this table, read by itself, the outcome and groups that it has here."""
    schema, codes, recipe, rule = rows.schema, rows.outcome_codes(), rows.schema.recipe, rows.schema.outcome
    assert codes is not None
    conditions = [condition for condition, meeting in rows.meeting_filter().items() if meeting.any()]
    has_inputs = {name: text for name, text in recipe.derived if name in rows.derived}
    steps = [*rows.choices.derive, *(f"{as_name(name)} = {text}" for name, text in has_inputs.items())]
    by_horizon = rule.by_horizon
    named = {schema.target, group, recipe.weights, recipe.counts, by_horizon and by_horizon.follow_up}
    needs_steps = conditions or named & {*has_inputs, *rows.matched}
    name = rows.reader.names.find("column", schema.target)
    choices: dict[str, Any] = {"derive": steps if needs_steps else [], "where": conditions, "target": name}
    column = rows.reader.one(name, None, rows.reader.conventions(rows.choices))
    if column.kind == "numeric" and schema.outcome.threshold is not None and schema.target not in rows.matched:
        choices |= {"threshold": schema.outcome.threshold, "positive": schema.positive}
    else:
        column = as_classes(column) if column.kind == "numeric" else rows.reader.as_labels(name, rows.choices)
        for key, labels in (("positive", rule.positives), ("competing", by_horizon.competing if by_horizon else ())):
            chosen = np.isin(codes, list(map(rule.column.categories.index, labels)))
            choices[key] = [column.categories[int(code)] for code in np.unique(column.values[chosen])]
    if by_horizon:
        choices |= {"follow_up": rows.column(by_horizon.follow_up).name, "horizon": f"{by_horizon.horizon:.10g}"}
    for key, name in (("weights", recipe.weights), ("counts", recipe.counts)):
        choices[key] = rows.reader.names.get(name) if name and not rows.lacks(name) else None
    choices |= {"prevalence": recipe.prevalence, "all_classes": rule.all_classes}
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
    rows: SecondTable, columns: dict[str, Column], data: Dataset, trained: Dataset, flow: RowFlow
) -> None:
    """Two tables may each number their people from 1, so shared ids count only if their rows are alike."""
    aside = {column.name: column.values for column in trained.set_aside}
    person = next((name for name in trained.schema.recipe.roles if key_name(name) in aside), "")
    if not person or rows.lacks(person) or not (name := rows.reader.names.get(person)):
        return
    theirs, keys = aside[key_name(person)], np.where(flow.kept, keys_of(columns[name], rows.reader.table), np.nan)
    if not (shared := np.isin(keys, theirs)).any():
        return
    n_people = int(shared.sum()) - n_repeats(keys[shared])
    if not are_same_people(theirs, keys, *(np.column_stack([d.labels, d.values[:, :200]]) for d in (trained, data))):
        text = f"training has {n_people:,} of these ids too, but its rows differ, so they are taken for other people."
        flow.notices.append(Notice("shared-ids", text, "finding", columns=(person,)))
        return
    if 2 * shared.sum() > flow.kept.sum():
        raise PetError(
            f"By {quoted(person)}, {n_people:,} of its people are in the training table too, so it is no test on new "
            f"people. Join the tables, whose rows are then split by person; or, to test on later rows of the same "
            f"people, say so ({command_line(['--without', person])})."
        )
    flow.leave_out(shared, f"In the training table too, by {person}")


def _leave_out_copies(data: Dataset, trained: Dataset, flow: RowFlow) -> None:
    if not data.features or data.schema.recipe.counts:
        return
    theirs = labelled_hashes(trained.values, trained.labels)
    if not (copied := flow.kept & np.isin(labelled_hashes(data.values, data.labels), theirs)).any():
        return
    by_chance = np.isin(labelled_hashes(mixed_rows(data.values, data.labels), data.labels), theirs).sum()
    if copied.sum() < 5 * (by_chance + 1):
        return
    if 2 * copied.sum() > flow.kept.sum():  # it is the training table, and was named on purpose
        text = (
            f"{copied.sum():,} of the {flow.kept.sum():,} test rows also occur in training, in every feature and the "
            "outcome. So this shows how the models fit their own rows, which flatters them, and is no validation."
        )
        flow.notices.append(Notice("training-rows", text, "warning"))
        return
    flow.leave_out(copied, "Copies of rows that also occur in training")
