"""`petcore run`: start a study, or continue one."""

import argparse
import sys
from typing import Any

from petcore.cli.import_options import add_import_options, import_choices
from petcore.errors import PetError
from petcore.files import user_path
from petcore.learners.registry import all_learners


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run a study, or continue one",
        description="Run a study. An existing STUDY is continued and widened, never replaced.",
        epilog="learners:\n" + "\n".join(f"  {name:<20}{row.description}" for name, row in all_learners().items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("data", nargs="*", metavar="DATA", help="bundled names or files")
    parser.add_argument("--out", required=True, type=user_path, metavar="STUDY", help="the study file, NAME.petlab")
    parser.add_argument("--preset", metavar="NAME", help="best, paper, quick, modern or noise; options override it")
    parser.add_argument(
        "--learners", metavar="A,B", help="such as C4.4,RDTF[trees=100;depth=8] (default: the paper's 12)"
    )
    parser.add_argument(
        "--train-sizes",
        metavar="P,Q",
        help="percentages of the rows (default: 10,20,40,60,80, and 100 if the design allows)",
    )
    parser.add_argument(
        "--repeats", type=int, metavar="N", help="shuffles of each data set (default: 20 for random splits, else 5)"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="(default: 0)")
    add = parser.add_argument_group("how to test (by default, on random splits)").add_argument
    add("--test", metavar="FILE", help="on this table, read as DATA was")
    add("--split-by-time", metavar="COLUMN", help="on the latest quarter of the rows, or on --test-size")
    add("--split-by-site", metavar="COLUMN", help="on each site in turn")
    add("--folds", type=int, metavar="K", help="on each of K folds in turn")
    add("--scores", metavar="A,B", help="columns of other models' probabilities: judged, and never learned from")
    add("--subgroups", metavar="A,B", help="columns to break the results down by")
    add(
        "--test-size",
        type=float,
        nargs="?",
        const=20.0,
        metavar="P",
        help="test every size on one fixed set of P percent (20 if not given), not on all the other rows",
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--download", action="store_true", help="first fetch sick-euthyroid from UCI, if it is absent")
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from petcore.cli.progress import follow
    from petcore.cli.results import print_results
    from petcore.study.cautions import cautions
    from petcore.study.evaluation import Evaluation
    from petcore.study.options import choose_workers, column_names, load_tables, make_request
    from petcore.study.storage.writer import open_writer

    scores = column_names(args.scores)
    datasets, test = load_tables(args.data, _prepare_reading(args), test=args.test, scores=scores)
    evaluation = Evaluation(
        test=test,
        split_by_time=args.split_by_time,
        split_by_site=args.split_by_site,
        folds=args.folds,
        test_size=args.test_size,
        scores=scores,
        subgroups=column_names(args.subgroups),
    )
    request = make_request(
        args.out,
        datasets,
        evaluation,
        preset=args.preset,
        learners=args.learners,
        train_sizes=args.train_sizes,
        repeats=args.repeats,
        seed=args.seed,
    )
    open_workers = choose_workers(args.jobs, args.scheduler)
    with open_writer(args.out, request) as writer:
        study = writer.study
        for note in writer.notes:
            print(note, file=sys.stderr)
        for data in (writer.datasets[given.name] for given in datasets):
            warnings = [notice.message for notice in cautions(data, study.plan)]
            for note in (*data.origin.notes, *warnings):
                print(f"{data.name}: {note}", file=sys.stderr)
        n_failed = follow(writer, open_workers).failed
        study.refresh()

    if n_failed:
        print(f"{n_failed:,} fits failed, such as:", *study.failures()[:5], sep="\n  ", file=sys.stderr)
    if study.n_finished:
        print_results(study)
    return 1 if n_failed else 0


def _prepare_reading(args: argparse.Namespace) -> dict[str, Any]:
    """Download what was asked for, and return the import choices."""
    from petcore.data.catalogue import CATALOGUE, download, is_available

    choices = import_choices(args)
    if choices and not args.data:
        raise PetError("Options for reading a table apply to DATA, and none was named.")
    if args.download:
        for name, entry in CATALOGUE.items():
            if entry.access == "download" and not is_available(name):
                download(name)
    return choices
