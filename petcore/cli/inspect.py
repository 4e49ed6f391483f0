"""`petcore inspect`: how a table would be read, or what a saved model is."""

import argparse
import json
import sys
import textwrap
from typing import TYPE_CHECKING, Any

from petcore.cli.import_options import add_import_options, import_choices
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.words import counted, joined, one_line

if TYPE_CHECKING:
    from petcore.importing.facts import TableFacts

_HEADINGS = {"question": "To decide before a run", "warning": "Warnings", "finding": "Done for you", "note": "Notes"}


def add_parser(commands: Any) -> None:
    summary = "show how a table is read: its columns, outcome and warnings"
    parser = commands.add_parser("inspect", help=summary, description=summary.capitalize() + ".")
    parser.add_argument("file", metavar="FILE", help="a data file, a bundled name, or a model for its card")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    (_show_card if args.file.lower().endswith(".petmodel") else _show_table)(args)


def _show_card(args: argparse.Namespace) -> None:
    from petcore.cli.results import print_exhibit
    from petcore.models.model import load_model
    from petcore.report.model import NOT_CAUSES
    from petcore.report.model.card import card
    from petcore.report.model.features import importance_table
    from petcore.report.model.formula import MOST_LISTED, specification

    model = load_model(args.file)
    about = card(model)
    if args.json:
        print(json.dumps({"Model": about.title} | dict(zip(about.leads, about.answer, strict=True)), indent=2))
        return
    explanations = list(filter(None, [importance_table(model), *specification(model, MOST_LISTED)]))
    for exhibit in (about, *explanations):
        print_exhibit(exhibit)
    if explanations:
        print(NOT_CAUSES)


def _show_table(args: argparse.Namespace) -> None:
    from petcore.importing.column_reader import ColumnReader
    from petcore.importing.inspection import inspect_table
    from petcore.importing.loading import naming, read_table

    choices = Choices.of(import_choices(args))
    reader = ColumnReader(read_table(args.file, choices))
    with naming(args.file):
        facts, data, _ = inspect_table(reader, choices, args.file)
        # An open question is what the user came to see; a fault is bad input.
        if facts.obstacle and facts.obstacle.level == "fault":
            raise PetError(facts.obstacle.message)
    if args.json:
        print(json.dumps(_as_json(facts) | {"fingerprint": data.fingerprint if data else None}, indent=2))
    else:
        encoding = sys.stdout.encoding or "utf-8"
        lines = _as_lines(args.file, facts, has_all_classes=args.all_classes)
        print("\n".join(lines).encode(encoding, "replace").decode(encoding))


def _as_json(facts: "TableFacts") -> dict[str, Any]:
    return {
        "rows": facts.n_rows,
        "target": facts.target,
        "positive": facts.positive,
        "classes": facts.classes,
        "columns": [
            {"name": c.name, "kind": c.kind, "role": c.use, "missing": c.missing}
            | ({"label": c.label} if c.label else {})
            for c in facts.columns
        ],
        "roles": {column.name: column.role for column in facts.columns},
        "questions": [notice.message for notice in facts.notices if notice.level == "question"],
        "warnings": [notice.message for notice in facts.notices],
        "ready": facts.obstacle is None,
    }


def _as_lines(source: str, facts: "TableFacts", *, has_all_classes: bool) -> list[str]:
    n_features = sum(column.use == "feature" for column in facts.columns)
    lines = [f"{one_line(source)}: {counted(facts.n_rows, 'row')}, {counted(n_features, 'feature')}"]
    if facts.target is not None:
        classes = [
            f"{one_line(label)} ({size:,}{', positive' if label == facts.positive and not has_all_classes else ''})"
            for label, size in list(facts.classes.items())[:10]
        ]
        listed = f", with classes {joined(classes, len(facts.classes))}" if classes else ""
        lines.append(f"Outcome: {one_line(facts.target)}{listed}")
    asked = {name for notice in facts.notices if notice.level == "question" for name in notice.columns}
    width = min(40, max(len("column"), *(len(column.name) for column in facts.columns)))
    lines += ["", f"{'column':{width}}  kind     role        missing  values"]
    for column in facts.columns:
        role = (
            f"{column.role}?"
            if column.name in asked and column.role != "feature"
            else "feature"
            if column.use == "feature"
            else column.role
        )
        about = f"{column.kind:7}  {role:10}  {column.missing:7,}  {column.summary}"
        lines.append(f"{one_line(column.name):{width}}  {about}".rstrip())
        lines += [f"  {one_line(textwrap.shorten(column.label, 98, placeholder='…'))}"] if column.label else []
    for level, heading in _HEADINGS.items():
        messages = [notice.message for notice in facts.notices if notice.level == level]
        lines += ["", heading] if messages else []
        for message in messages:
            lines += textwrap.wrap(message, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
    return lines
