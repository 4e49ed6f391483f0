"""`petcore run`: start a study, or continue one."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from petcore.cli.import_options import add_import_options, add_matching_options, import_choices
from petcore.errors import PetError
from petcore.files import user_path
from petcore.learners.registry import all_learners
from petcore.report.words import printable

if TYPE_CHECKING:
    from petcore.study.plan import Plan
    from petcore.study.storage.reader import Study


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
    parser.add_argument(
        "--preset", metavar="NAME", help="best, paper, quick, modern, noise or class-share; options override it"
    )
    parser.add_argument(
        "--learners",
        metavar="A,B",
        help="such as C4.4,RDTF[trees=100;depth=8], or a sweep such as baggedC4.4[trees=1|5|25] (default: those of "
        "the preset best for your own table, and the paper's 12 for a bundled one)",
    )
    parser.add_argument("--model", metavar="NAME", help="the learner to report (default: the best internally)")
    parser.add_argument(
        "--train-sizes",
        metavar="P,Q",
        help="percentages of the rows, fractions such as 0.3, or a split such as 70/30 (default: 10,20,40,60,80, and "
        "100 if the design allows)",
    )
    parser.add_argument(
        "--class-shares", metavar="P,Q", help="percentages of positives to train on, beside the natural share"
    )
    parser.add_argument(
        "--repeats", type=int, metavar="N", help="shuffles of each data set (default: 20 for random splits, else 5)"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="(default: 0)")
    add = parser.add_argument_group("how to test (any of these together; by default, on random splits)").add_argument
    add("--test", metavar="FILE", action="append", help="on this table, read as DATA was; may be repeated")
    add("--split-by-time", metavar="COLUMN", help="on the latest quarter of the rows, or on --test-size")
    add("--split-by-site", metavar="COLUMN", help="on each site in turn")
    add("--folds", type=int, metavar="K", help="on each of K folds in turn")
    add("--scores", metavar="A,B", help="columns of other models' probabilities: judged, and never learned from")
    add("--subgroups", metavar="A,B", help="columns to break the results down by")
    add(
        "--test-size",
        nargs="?",
        const=20.0,
        metavar="P",
        help="test every size on one fixed set of P percent (20 if not given), not on all the other rows",
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument("--download", action="store_true", help="first fetch sick-euthyroid from UCI, if it is absent")
    add_matching_options(parser)
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from petcore.cli.progress import follow
    from petcore.cli.results import print_results
    from petcore.study.options import choose_workers
    from petcore.study.request import make_request
    from petcore.study.storage.writer import open_writer

    request = make_request(args.out, args.data, _prepare_reading(args), **vars(args))
    open_workers = choose_workers(args.jobs, args.scheduler)
    with open_writer(args.out, request) as writer:
        study = writer.study
        is_reading = args.data or args.preset or args.test
        for note in (*writer.notes, *(_notes_on_tables(study, request.plan) if is_reading else ())):
            print(note, file=sys.stderr)
        n_failed = follow(writer, open_workers).failed
        study.refresh()

    if n_failed:
        print(f"{n_failed:,} fits failed, such as:", *study.failures()[:5], sep="\n  ", file=sys.stderr)
    if study.n_finished:
        for design in study.designs:
            if study.designs[1:]:
                print(f"\n== {_heading(study.under(design))} ==\n")
            print_results(study.under(design))
    return 1 if n_failed else 0


def _notes_on_tables(study: "Study", asked: "Plan") -> list[str]:
    from petcore.study.cautions import cautions

    notes = []
    for name, design in dict.fromkeys(arm[:2] for arm in asked.arms):
        view = study.under(design.name)
        for table in (view.dataset(name), view.tested(name)):
            notes += [f"{table.name}: {note}" for note in table.origin.notes]
        notes += [f"{name}: {notice.message}" for notice in cautions(view, name)]
    return list(dict.fromkeys(notes))


def _heading(view: "Study") -> str:
    design = view.plan.design
    return printable(f"{'External' if design.test_table else 'Internal'} validation, on {design.tested_on}")


def _prepare_reading(args: argparse.Namespace) -> dict[str, Any]:
    """Download what was asked for, and return the import choices."""
    from petcore.data.catalogue import CATALOGUE, download, is_available

    choices = {key: value for key, value in import_choices(args).items() if key != "scores"}
    if choices and not args.data:
        raise PetError("Options for reading a table apply to DATA, and none was named.")
    if args.download:
        for name, entry in CATALOGUE.items():
            if entry.access == "download" and not is_available(name):
                download(name)
    return choices
