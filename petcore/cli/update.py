"""`petcore update`: adapt a saved model to a new setting."""

import argparse
import sys
from typing import Any

from petcore.cli.import_options import add_layout_options, add_matching_options, import_choices
from petcore.files import protect, user_path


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
    add_matching_options(parser)
    add_layout_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from petcore.analysis.updating import updated
    from petcore.importing.judged_rows import with_outcomes
    from petcore.models.model import load_model
    from petcore.models.model_file import check_destination

    protect(args.model)
    protect(args.rows)
    check_destination(args.out, overwrite=args.overwrite)
    model = load_model(args.model)
    rows = with_outcomes(model.read(args.rows, args.match or (), args.without or (), **import_choices(args)))
    for note in rows.origin.notes:
        print(f"{args.rows.name}: {note}", file=sys.stderr)
    model = updated(model, rows)
    model.save(args.out, overwrite=args.overwrite)
    print(f"Saved {args.out}. {model.card.updates[-1]}")
