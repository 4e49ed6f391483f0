"""Giving the columns of a study's tables their roles: time, site, subgroup or outside score."""

from collections.abc import Collection, Mapping, Sequence

from petcore.data.dataset import Dataset, SideRole
from petcore.data.extras import has_column, in_role, with_exact_copies, with_extra, without_columns
from petcore.designs.design import Design
from petcore.errors import PetError


def with_role(data: Dataset, name: str, role: SideRole) -> Dataset:
    """A table from a study may have the column in that role already."""
    return data if name in data.with_role(role) else with_extra(data, in_role(data, name, role))


def give_roles(
    tables: Mapping[str, Dataset],
    uses: Collection[tuple[str, Design]],
    scores: Sequence[str],
    subgroups: Sequence[str],
) -> tuple[dict[str, Dataset], list[str]]:
    """The tables with their columns in their roles, and a note on each that a tested table lacks.

    `uses` pairs each data set with each of its designs. No table learns from a score.
    """
    tables, notes = dict(tables), []
    for name, design in uses:
        if design.splits_by:
            tables[name] = with_role(tables[name], *design.splits_by)
    tested = list(dict.fromkeys(design.test_table or name for name, design in uses))
    test_tables = {design.test_table for _, design in uses if design.test_table}
    roles: list[tuple[SideRole, Sequence[str]]] = [("subgroup", subgroups), ("score", scores)]
    for role, column in ((role, column) for role, columns in roles for column in columns):
        problems = {}
        for name in tested:
            try:
                tables[name] = with_role(tables[name], column, role)
            except PetError as error:
                # Beside a test table, it is enough that one of the tables has the column.
                if not test_tables or (name in test_tables and has_column(tables[name], column)):
                    raise
                problems[name] = error
        if len(problems) == len(tested):
            raise problems[tested[-1]]
        for name in problems:
            fault = "usable column" if has_column(tables[name], column) else "column"
            notes.append(f"{name} has no {fault} '{column}', so its results go without that {role}.")
    return {name: with_exact_copies(without_columns(data, scores)) for name, data in tables.items()}, notes
