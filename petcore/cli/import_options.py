"""The flags that say how to read a table, one for each field of `Choices`."""

import argparse
from dataclasses import fields
from typing import Any

from petcore.importing.choices import DATE_ORDERS, SEPARATORS, Choices


def add_import_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the outcome (guessed unless given)").add_argument
    add("--target", metavar="COLUMN", help="the outcome column")
    add(
        "--positive",
        metavar="LABEL",
        action="append",
        help="the class whose probability is estimated; repeat it to join several",
    )
    add("--threshold", metavar="NUMBER", type=float, help="for an outcome of numbers: rows above it are positive")
    add("--all-classes", action="store_true", help="give each of its labels a probability of its own")
    add("--follow-up", metavar="COLUMN", help="the time to the event or to censoring; or two dates, as START,END")
    add("--horizon", metavar="T", type=float, help="estimate the risk by this time, in that column's unit")
    add("--competing", metavar="LABEL", action="append", help="an event that rules this one out")
    add("--weights", metavar="COLUMN", help="sampling weights")
    add("--counts", metavar="COLUMN", help="how many cases each row stands for")
    add("--prevalence", metavar="P", type=float, help="for a case-control sample: the population's share of positives")
    add("--event", metavar="TEXT", help="what to call it after 'probability of', such as 'death within 14 days'")
    add("--positive-name", metavar="TEXT", help="what to call the positive class, such as 'died'")
    add("--negative-name", metavar="TEXT", help="what to call the other class")

    add = parser.add_argument_group("columns (by name or number; repeat a flag, or list them with commas)").add_argument
    add("--numeric", metavar="COLUMN", action="append", help="read as numbers; other cells become missing")
    add("--nominal", metavar="COLUMN", action="append", help="read as categories")
    add("--date", metavar="COLUMN", action="append", help="read as dates")
    add("--ignore", metavar="COLUMN", action="append", help="set aside")
    add("--use", metavar="COLUMN", action="append", help="use as an ordinary feature, whatever it looks like")
    if "--scores" not in parser.format_usage():  # a command that judges them has its own words for this
        add("--scores", metavar="COLUMN", action="append", help="another model's probabilities, never learned from")

    add = parser.add_argument_group("filters and new columns (each may be repeated)").add_argument
    add("--where", metavar="CONDITION", action="append", help='keep only such rows, as in "age >= 18"')
    add("--derive", metavar="DEFINITION", action="append", help='add a column, as in "bmi = kg / m ** 2"')

    add = parser.add_argument_group("how columns are shown in tables and figures (each may be repeated)").add_argument
    add("--label", metavar="COLUMN=TEXT", action="append", help="what to call it")
    add("--unit", metavar="COLUMN=TEXT", action="append", help="its unit, such as mg/dL")
    add("--order", metavar="COLUMN=A,B", action="append", help="the order of its categories")

    add = parser.add_argument_group("rows that stay on one side of every split").add_argument
    add("--group", metavar="COLUMN", help="those that share a value of this column, such as a patient")
    add("--group-identical", action="store_true", help="those that are identical")
    add("--no-group", action="store_true", help="none, though an id repeats or rows are copies")

    add = add_layout_options(parser)
    add("--exact-labels", action="store_true", help="keep Yes and yes apart")
    add("--skip-test-file", action="store_true", help="do not join a C4.5 .test file to its .data file")


def add_layout_options(parser: argparse.ArgumentParser) -> Any:
    """Those that may differ between a training table and new rows. Returns what adds another to their group."""
    add = parser.add_argument_group("spelling and layout").add_argument
    add(
        "--missing",
        metavar="WORD",
        action="append",
        help="a word or number that means missing, or COLUMN=WORD; may be repeated",
    )
    add("--decimal", metavar="MARK", help="'.' or ',', where the numbers leave it open")
    add("--date-order", choices=DATE_ORDERS, help="where the dates leave it open")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the data frame of an R workspace")
    add("--separator", metavar="CHARACTER", help=f"one character, or {', '.join(SEPARATORS)}")
    add("--header", metavar="LINE", type=int, help="the line that names the columns, or 0 for none")
    add("--encoding", metavar="NAME", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    add("--all-rows", action="store_true", help="keep a workbook's hidden rows, and a survey's previews and spam")
    return add


def add_matching_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "a second table that differs from the training table (each may be repeated)"
    ).add_argument
    help_text = 'get a column from that table\'s own, as in "glucose = glu_mmol * 18"'
    add("--match", metavar="DEFINITION", action="append", help=help_text)
    add("--without", metavar="FEATURE", action="append", help="average over a feature that it lacks")


def import_choices(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `load_dataset` that were given."""
    return Choices.of({field.name: getattr(args, field.name, None) for field in fields(Choices)}).to_dict()
