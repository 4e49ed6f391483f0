"""`petcore predict`: score new rows with a saved model. Given a table, it is `train` followed by that."""

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from petcore.cli.import_options import add_import_options, add_matching_options, import_choices
from petcore.cli.progress_bar import showing
from petcore.cli.train import add_decision_option, load_training_table, train_on
from petcore.errors import PetError
from petcore.files import command_line, protect, user_path

if TYPE_CHECKING:
    from petcore.models.model import Model
    from petcore.models.new_rows import NewRows

_OF_ONE_FILE = ("sheet", "separator", "header", "encoding", "decimal", "date_order", "missing", "all_rows")


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="score new rows",
        description="Write NEW_ROWS again with a `probability` column, or a `probability_LABEL` for each of several "
        "classes. The options for reading a table apply to DATA or, with a MODEL, those for spelling and layout to "
        "NEW_ROWS.",
    )
    parser.add_argument("data", metavar="MODEL|DATA", help="NAME.petmodel; or a table to train --learner on")
    parser.add_argument(
        "new_rows", type=user_path, metavar="NEW_ROWS", help="a file with the training table's features"
    )
    parser.add_argument("--out", required=True, type=user_path, metavar="CSV")
    parser.add_argument(
        "--explain",
        action="store_true",
        help="add `base`, and what each feature adds to it; with several classes, for the likeliest or for --positive",
    )
    add_decision_option(parser)
    parser.add_argument("--learner", metavar="NAME", help="with DATA: such as PETForest or RDTF[trees=100]")
    parser.add_argument("--seed", type=int, metavar="N", help="with DATA (default: 0)")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    add_matching_options(parser)
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from petcore.models.model_file import is_model_name
    from petcore.models.score_file import check_destination, free_name, has_outcomes, score_rows, write_scored

    protect(args.data)
    protect(args.new_rows)
    check_destination(args.out, overwrite=args.overwrite)
    is_saved = is_model_name(args.data) or args.learner is None
    model = _open(args) if is_saved else train_on(load_training_table(args), args)
    layout = import_choices(args) if is_saved else {"all_rows": args.all_rows}
    explained = _explained_class(model, layout.pop("positive", None) if is_saved else args.positive)
    rows = model.read(args.new_rows, args.match or (), args.without or (), **layout)
    if args.decide_at is not None:
        model = replace(model, threshold=args.decide_at)
    for note in rows.notes:
        print(f"{args.new_rows.name}: {note}", file=sys.stderr)
    with showing("Scoring") as progress:
        scored = score_rows(model, rows, progress)
    with showing("Explaining" if args.explain else "Writing") as progress:
        result, *notes = write_scored(
            scored, args.out, overwrite=args.overwrite, explain=args.explain, positive=explained, progress=progress
        )
    for note in notes:
        print(f"{args.new_rows.name}: {note}", file=sys.stderr)
    print(result)
    if is_saved and has_outcomes(rows) and not model.schema.classes:
        print(_offer(args, model, rows, free_name("probability", rows.table.columns)), file=sys.stderr)


def _explained_class(model: "Model", positive: str | list[str] | None) -> str | None:
    if not (positive and model.schema.classes):
        return None
    first, *more = [positive] if isinstance(positive, str) else positive
    if more:
        raise PetError("One class is explained at a time, so give --positive once.")
    return model.for_class(first).schema.positive


def _offer(args: argparse.Namespace, model: "Model", rows: "NewRows", column: str) -> str:
    from petcore.importing.choices import as_flags
    from petcore.importing.judged_rows import outcome_choices

    try:
        outcome = as_flags(outcome_choices(rows, model.card.group))
    except PetError as error:
        return f"The model cannot be validated on these rows as they are. {error}"
    new_model, reading = f"{user_path(args.data).stem}-updated.petmodel", as_flags(import_choices(args))
    matching = as_flags({"match": args.match, "without": args.without})
    judge = ["petcore", "validate", str(args.out), "--scores", column, *outcome, "--out", "validation"]
    adapt = ["petcore", "update", args.data, str(args.new_rows), *matching, *reading, "--out", new_model]
    return (
        f"{args.new_rows.name} has outcomes. To validate the model on them, and to adapt it to their setting:\n"
        f"  {command_line(judge)}\n  {command_line(adapt)}"
    )


def _open(args: argparse.Namespace) -> "Model":
    from petcore.models.model import load_model
    from petcore.models.model_file import is_model_name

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
    if model.schema.classes and args.explain:
        choices.pop("positive", None)  # which names the class to explain
    for key in ("learner", "seed", *choices):
        if getattr(args, key) is not None and key not in _OF_ONE_FILE:
            raise PetError(f"--{key.replace('_', '-')} is for training, and {args.data} is trained already.")
    return model
