"""`petcore validate`: judge columns of probabilities, with no training."""

import argparse
import sys
from typing import Any

from petcore.cli.export import add_costs, add_figures, export_with_progress, numbers, with_costs
from petcore.cli.import_options import add_import_options, import_choices
from petcore.files import user_path


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "validate",
        help="judge columns of probabilities against the outcome",
        description="Judge a model's probabilities. Writes validation.csv, figures and a report; trains nothing.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a table with the outcome and the probabilities")
    add(
        "--scores",
        required=True,
        metavar="A,B",
        help="columns of probabilities or raw markers; each is compared with the first",
    )
    add("--out", required=True, type=user_path, metavar="FOLDER", help="where to write; made if it is not there")
    add("--subgroups", metavar="A,B", help="columns to break the results down by")
    add(
        "--thresholds",
        type=numbers,
        metavar="P,Q",
        help="probabilities to act at (default: 0.05,0.1,0.2,0.3,0.5), or a marker's cut-offs",
    )
    add_costs(parser)
    add_figures(parser)
    add("--overwrite", action="store_true", help="replace the files of an earlier validation")
    add_import_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from petcore.analysis.validation import check_thresholds
    from petcore.cli.results import print_validation
    from petcore.importing.scored_rows import read_scored
    from petcore.report.exhibit import Selection
    from petcore.report.topics.assessment import assess_scores

    data = read_scored(args.file, import_choices(args), args.scores, args.subgroups)
    for note in data.origin.notes:
        print(f"{data.name}: {note}", file=sys.stderr)
    part = assess_scores(data)
    thresholds = args.thresholds and check_thresholds(args.thresholds, or_cut_offs=bool(part.evidence.markers))
    selection = with_costs(Selection(threshold=thresholds[0] if thresholds else None), args)
    print_validation(part, selection)
    options = {"selection": selection, "thresholds": thresholds, "figures": args.figures}
    export_with_progress(part, args.out, overwrite=args.overwrite, **options)
