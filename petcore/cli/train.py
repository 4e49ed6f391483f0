"""`petcore train`: train a learner on a table, and keep the model."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from petcore.cli.import_options import add_import_options, import_choices

if TYPE_CHECKING:
    from petcore.data.dataset import Dataset
    from petcore.models.model import Model


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "train",
        help="train a model, and save it",
        description="Train a learner on all of DATA, and save it as a model that `petcore predict` and `petgui` open.",
    )
    parser.add_argument("data", metavar="DATA", help="a bundled name or a file")
    parser.add_argument("--learner", required=True, metavar="NAME", help="such as PETForest or RDTF[trees=100]")
    parser.add_argument("--out", required=True, type=Path, metavar="MODEL", help="the model's file, NAME.petmodel")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="(default: 0)")
    add_decision_option(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace MODEL if it exists")
    add_import_options(parser)
    parser.set_defaults(run=run)


def add_decision_option(parser: argparse.ArgumentParser) -> None:
    def probability(text: str) -> float:
        if not 0 <= float(text) <= 1:
            raise argparse.ArgumentTypeError(f"{text} is not a probability from 0 to 1")
        return float(text)

    help_text = "scored rows get a `decision`, which is positive from this probability up"
    parser.add_argument("--decide-at", type=probability, metavar="P", help=help_text)


def run(args: argparse.Namespace) -> None:
    from petcore.models.model import check_can_be_saved
    from petcore.models.model_file import check_destination

    check_can_be_saved(args.learner)
    check_destination(args.out, overwrite=args.overwrite)
    model = replace(train_on(load_training_table(args), args), threshold=args.decide_at)
    model.save(args.out, overwrite=args.overwrite)
    card = model.card
    print(
        f"Saved {args.out}: {model.name}'s probability of {model.schema.event}, trained on {card.n_rows:,} rows, "
        f"of which {card.n_positive:,} are positive."
    )


def load_training_table(args: argparse.Namespace) -> "Dataset":
    from petcore.importing.loading import load_dataset

    data = load_dataset(args.data, **import_choices(args))
    notes = list(data.origin.notes)
    if args.threshold is not None and 0 <= args.threshold <= 1 and args.decide_at is None:
        notes.append(
            f"--threshold defines the outcome: rows whose {data.target} is above {args.threshold:g} are positive. "
            f"It makes no decision from the probability; for that, give --decide-at {args.threshold:g}."
        )
    for note in notes:
        print(f"{data.name}: {note}", file=sys.stderr)
    return data


def train_on(data: "Dataset", args: argparse.Namespace) -> "Model":
    from petcore.models.model import fit

    model = fit(args.learner, data, seed=args.seed or 0)
    if model.fell_back:
        print(f"{data.name}: There were too few rows to recalibrate, so the plain learner was used.", file=sys.stderr)
    return model
