"""`petcore predict`: train on one table, and score the rows of another."""

import argparse
import sys
from pathlib import Path
from typing import Any

from petcore.cli.import_options import add_import_options, import_choices


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="score new rows",
        description="Train a learner on all of DATA, and write NEW_ROWS again with a `probability` column.",
    )
    parser.add_argument("data", metavar="DATA", help="a bundled name or a file; the options for reading apply to it")
    parser.add_argument("new_rows", type=Path, metavar="NEW_ROWS", help="a file with DATA's feature columns")
    parser.add_argument("--learner", required=True, metavar="NAME", help="such as PETForest or RDTF[trees=100]")
    parser.add_argument("--out", required=True, type=Path, metavar="CSV")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    parser.add_argument("--overwrite", action="store_true", help="replace CSV if it exists")
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from petcore.importing.loading import load_dataset
    from petcore.models.score_file import score_file

    data = load_dataset(args.data, **import_choices(args))
    for note in data.origin.notes:
        print(f"{data.name}: {note}", file=sys.stderr)
    result, *notes = score_file(data, args.learner, args.seed, args.new_rows, args.out, overwrite=args.overwrite)
    for note in notes:
        print(f"{args.new_rows.name}: {note}", file=sys.stderr)
    print(result)
