"""`petcore train`: train a learner on a table, and keep the model."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from petcore.cli.import_options import add_import_options, import_choices
from petcore.errors import PetError, unknown
from petcore.files import protect, user_path

if TYPE_CHECKING:
    from petcore.data.dataset import Dataset
    from petcore.models.model import Model


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "train",
        help="train a model, and save it",
        description="Train a learner on all of DATA, and save it as a model that `petcore predict` and `petgui` open.",
    )
    parser.add_argument("data", metavar="DATA", help="a bundled name, a file, or a study (NAME.petlab)")
    parser.add_argument("--learner", required=True, metavar="NAME", help="such as PETForest or RDTF[trees=100]")
    parser.add_argument("--out", required=True, type=user_path, metavar="MODEL", help="the model's file, NAME.petmodel")
    parser.add_argument("--seed", type=int, metavar="N", help="(default: 0)")
    parser.add_argument("--dataset", metavar="NAME", help="with a study of several data sets: the one to train on")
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
    from petcore.models.model_file import check_can_be_saved, check_destination

    check_can_be_saved(args.learner)
    protect(args.data)
    check_destination(args.out, overwrite=args.overwrite)
    is_study = Path(args.data).suffix.lower() == ".petlab"
    if args.dataset is not None and not is_study:
        raise PetError(f"--dataset chooses among a study's data sets, and {args.data} is no study.")
    model = _from_study(args) if is_study else train_on(load_training_table(args), args)
    if args.decide_at is not None:
        model = replace(model, threshold=args.decide_at)
    model.save(args.out, overwrite=args.overwrite)
    card = model.card
    print(
        f"Saved {args.out}: {model.name}'s probability of {model.schema.subject}, trained on {card.n_rows:,} rows"
        + ("." if model.schema.classes else f", of which {card.n_positive:,} are positive.")
        + ("" if model.threshold is None else f" It decides at {model.threshold:g}.")
    )


def _from_study(args: argparse.Namespace) -> "Model":
    from petcore.report.model.card import with_record
    from petcore.report.saved_selection import saved_selection
    from petcore.study.final_model import final_model, held_out_importance
    from petcore.study.storage.reader import open_study

    if given := [*import_choices(args), *(["seed"] if args.seed is not None else [])]:
        raise PetError(
            f"A study keeps its own seed and import choices, so --{given[0].replace('_', '-')} does not apply."
        )
    study = open_study(args.data)
    if args.dataset is None and len(study.plan.datasets) > 1:
        raise PetError(f"{args.data} has several data sets. Choose one, as in --dataset {study.plan.datasets[0]}.")
    dataset = args.dataset or study.plan.datasets[0]
    for what, name, known in (
        ("data set", dataset, study.plan.datasets),
        ("learner", args.learner, study.plan.learners),
    ):
        if name not in known:
            raise unknown(f"{what} of this study called", name, known)
    model = final_model(study, dataset, args.learner)
    if not model.schema.classes:
        model = replace(model, threshold=saved_selection(study).threshold)
    return with_record(model, study, dataset, held_out_importance(study, dataset, args.learner))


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
    from petcore.models.fitting import fit

    model = fit(args.learner, data, seed=args.seed or 0)
    if model.fell_back:
        print(f"{data.name}: There were too few rows to recalibrate, so the plain learner was used.", file=sys.stderr)
    return model
