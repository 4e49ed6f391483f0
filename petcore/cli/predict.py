"""`petcore predict`: score new rows, with a saved model or with one that is trained on the spot."""

import argparse
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from petcore.cli.import_options import add_import_options, import_choices
from petcore.cli.train import add_decision_option, load_training_table, train_on
from petcore.errors import PetError
from petcore.files import user_path

if TYPE_CHECKING:
    from petcore.importing.new_rows import NewRows
    from petcore.models.model import Model

_OF_ONE_FILE = ("sheet", "separator", "header", "encoding", "decimal", "date_order", "missing", "all_rows")
_LOG_EVERY = 5.0  # seconds between lines, where stderr is no terminal


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="score new rows",
        description="Write NEW_ROWS again with a `probability` column. The options for reading a table apply to DATA "
        "or, with a MODEL, those for spelling and layout to NEW_ROWS.",
    )
    parser.add_argument("data", metavar="MODEL|DATA", help="NAME.petmodel; or a table to train --learner on")
    parser.add_argument(
        "new_rows", type=user_path, metavar="NEW_ROWS", help="a file with the training table's features"
    )
    parser.add_argument("--out", required=True, type=user_path, metavar="CSV")
    parser.add_argument("--explain", action="store_true", help="add `base`, and what each feature adds to it")
    add_decision_option(parser)
    parser.add_argument("--learner", metavar="NAME", help="with DATA: such as PETForest or RDTF[trees=100]")
    parser.add_argument("--seed", type=int, metavar="N", help="with DATA (default: 0)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from petcore.models.model_file import is_model_name
    from petcore.models.score_file import check_destination, free_name, has_outcomes, score_rows, write_scored

    check_destination(args.out, overwrite=args.overwrite)
    is_saved = is_model_name(args.data) or args.learner is None
    model, rows = _open(args) if is_saved else _train(args)
    if args.decide_at is not None:
        model = replace(model, threshold=args.decide_at)
    with _showing("Scoring") as progress:
        scored = score_rows(model, rows, progress)
    for note in scored.notes:
        print(f"{args.new_rows.name}: {note}", file=sys.stderr)
    with _showing("Explaining" if args.explain else "Writing") as progress:
        # Scripts that name a table count on `probability` being the one new column.
        options = {"overwrite": args.overwrite, "explain": args.explain, "mark": is_saved}
        result, *notes = write_scored(scored, args.out, progress=progress, **options)
    for note in notes:
        print(f"{args.new_rows.name}: {note}", file=sys.stderr)
    print(result)
    if is_saved and has_outcomes(rows):
        print(_offer(args, model, free_name("probability", rows.table.columns)), file=sys.stderr)


def _offer(args: argparse.Namespace, model: "Model", column: str) -> str:
    schema, new_model = model.schema, f"{user_path(args.data).stem}-updated.petmodel"
    outcome = ["--target", schema.target, "--positive", schema.positive]
    if schema.positive.startswith(("> ", "<= ")):  # a number that was cut
        outcome += ["--threshold", schema.positive.split()[-1]]
    if model.card.group:
        outcome += ["--group", model.card.group]
    judge = ["petcore", "validate", str(args.out), "--scores", column, *outcome, "--out", "validation"]
    adapt = ["petcore", "update", args.data, str(args.new_rows), "--out", new_model]
    return (
        f"{args.new_rows.name} has outcomes. To validate the model on them, and to adapt it to their setting:\n"
        f"  {shlex.join(judge)}\n  {shlex.join(adapt)}"
    )


def _open(args: argparse.Namespace) -> "tuple[Model, NewRows]":
    from petcore.importing.new_rows import read_new_rows
    from petcore.models.model_file import is_model_name, load_model

    try:
        model = load_model(args.data)
    except PetError as error:
        raise error if is_model_name(args.data) else PetError(f"{error} To train on a table, give --learner.") from None
    choices = import_choices(args)
    if "threshold" in choices:
        raise PetError(
            "--threshold defines the outcome of a training table, and this model is trained already. "
            f"To decide from the probability, give --decide-at {args.threshold:g}."
        )
    for key in ("learner", "seed", *choices):
        if getattr(args, key) is not None and key not in _OF_ONE_FILE:
            raise PetError(f"--{key.replace('_', '-')} is for training, and {args.data} is trained already.")
    return model, read_new_rows(args.new_rows, model.schema, **choices)


def _train(args: argparse.Namespace) -> "tuple[Model, NewRows]":
    """All is checked before the training starts."""
    from petcore.importing.new_rows import read_new_rows
    from petcore.learners.variants import parse_variant

    parse_variant(args.learner)
    data = load_training_table(args)
    rows = read_new_rows(args.new_rows, data.schema)
    return train_on(data, args), rows


@contextmanager
def _showing(activity: str) -> Iterator[Callable[[int, int], None]]:
    """Progress on stderr: a bar at a terminal, and elsewhere a line now and then."""
    from rich.console import Console
    from rich.progress import Progress

    console, logged = Console(stderr=True, highlight=False), time.perf_counter()

    def show(done: int, total: int) -> None:
        nonlocal logged
        bar.update(row, completed=done, total=total)
        if not console.is_interactive and time.perf_counter() - logged >= _LOG_EVERY:
            console.print(f"{activity}: {done:,} of {total:,} rows")
            logged = time.perf_counter()

    with Progress(console=console, transient=True, disable=not console.is_interactive) as bar:
        row = bar.add_task(activity)
        yield show
