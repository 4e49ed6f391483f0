"""`petcore update`: adapt a saved model to a new setting."""

import argparse
import sys
from typing import Any

from petcore.cli.import_options import add_layout_options, import_choices
from petcore.errors import PetError
from petcore.files import user_path


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "update",
        help="adapt a model to a new setting",
        description="Fit a model's intercept and slope again on rows with outcomes, and save that as a new model.",
    )
    parser.add_argument("model", type=user_path, metavar="MODEL", help="NAME.petmodel")
    parser.add_argument("rows", type=user_path, metavar="ROWS", help="a file with the model's features and its outcome")
    parser.add_argument("--out", required=True, type=user_path, metavar="NEW_MODEL", help="the new file, NAME.petmodel")
    parser.add_argument("--overwrite", action="store_true", help="replace NEW_MODEL if it exists")
    add_layout_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from petcore.analysis.updating import updated
    from petcore.importing.external import read_outcomes
    from petcore.importing.new_rows import read_new_rows
    from petcore.models.model_file import check_destination, load_model
    from petcore.models.score_file import score_rows

    check_destination(args.out, overwrite=args.overwrite)
    model = load_model(args.model)
    rows = read_new_rows(args.rows, model.schema, **import_choices(args))
    if (labels := read_outcomes(rows)) is None:
        raise PetError(f"{args.rows} lacks the outcome column '{model.schema.target}', which an update needs.")
    scored = score_rows(model, rows)
    for note in scored.notes:
        print(f"{args.rows.name}: {note}", file=sys.stderr)
    model = updated(model, labels, scored.probabilities, args.rows.name)
    model.save(args.out, overwrite=args.overwrite)
    print(f"Saved {args.out}. {model.card.updates[-1]}")
