"""petcore export: every table and figure of a study, or a model as a file that needs no PET Lab."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from petcore.cli.progress_bar import showing
from petcore.errors import PetError, unknown
from petcore.files import user_path
from petcore.standalone.export import DIALECTS, FORMATS, export_model

if TYPE_CHECKING:
    from petcore.data.schema import Schema
    from petcore.report.exhibit import Selection
    from petcore.report.topics.scope import Source


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "export",
        help="write a study's tables, figures and report; or a model as a web page, a sheet, SQL or ONNX",
        description="Write a study's scores as CSV, its tables as CSV and LaTeX, its figures as PDF, SVG and PNG, "
        "and its report as report.html and report.docx. Or write a model as a file that needs no PET Lab.",
    )
    parser.add_argument("study", type=user_path, metavar="STUDY|MODEL", help="a .petlab or a .petmodel file")
    where = "for a study, a folder, made if it is not there; for a model, a .html, .xlsx, .sql or .onnx file"
    parser.add_argument("folder", type=user_path, metavar="FOLDER|FILE", help=where)
    parser.add_argument("--dialect", metavar="NAME", help=f"of SQL: {', '.join(DIALECTS)} (default: the first)")
    parser.add_argument("--table", metavar="NAME", help="the table that the SQL reads (default: cases)")
    parser.add_argument("--dataset", metavar="NAME", help="every topic for this data set, in place of the overall ones")
    parser.add_argument("--learner", metavar="NAME", help="the model to report on (default: as saved, or the best)")
    parser.add_argument("--decide-at", type=float, metavar="P", help="the probability to act at, such as 0.1")
    add_costs(parser)
    parser.add_argument("--label", metavar="COLUMN=TEXT", action="append", help="what to call a column")
    parser.add_argument("--unit", metavar="COLUMN=TEXT", action="append", help="its unit, such as mg/dL")
    parser.add_argument("--order", metavar="COLUMN=A,B", action="append", help="the order of its categories")
    parser.add_argument("--event", metavar="TEXT", help="what to call the outcome, such as 'death within 14 days'")
    parser.add_argument("--report-only", action="store_true", help="write nothing but the report")
    add_figures(parser)
    parser.add_argument("--width", choices=("one-column", "two-column"), default="two-column", help="of the figures")
    parser.add_argument("--dpi", type=int, default=300, metavar="N", help="resolution of PNG figures (default: 300)")
    parser.add_argument("--overwrite", action="store_true", help="replace the files of an earlier export")
    parser.set_defaults(run=run)


def numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is no list of numbers, such as 0.05,0.1") from None


def add_figures(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--figures",
        type=lambda text: [] if text == "none" else text.lower().split(","),
        metavar="FORMATS",
        help="draw every figure in these of pdf,svg,png, or 'none' (default: the chief ones in all, the rest as SVG)",
    )


def add_costs(parser: argparse.ArgumentParser) -> None:
    help_text = "what a false alarm and a miss cost, such as 50,400; they set the threshold if none is given"
    parser.add_argument("--costs", type=numbers, metavar="ALARM,MISS", help=help_text)


def with_costs(selection: "Selection", args: argparse.Namespace) -> "Selection":
    if args.costs is None:
        return selection
    if len(args.costs) != 2 or not all(0 < cost < float("inf") for cost in args.costs):
        raise PetError("--costs takes two numbers above 0: what a false alarm costs, and what a miss costs.")
    return replace(selection, false_positive_cost=args.costs[0], false_negative_cost=args.costs[1])


def run(args: argparse.Namespace) -> None:
    is_model = args.study.suffix.lower() == ".petmodel"
    if (args.dialect or args.table) and not (is_model and args.folder.suffix.lower() == ".sql"):
        raise PetError("--dialect and --table are for exporting a model as a .sql file.")
    if not is_model and args.folder.suffix.lower() in FORMATS and not args.folder.is_dir():
        raise PetError(
            f"A study is exported to a folder, and only a model to a {args.folder.suffix} file. "
            "Make one with: petcore train STUDY --out MODEL.petmodel"
        )
    (_export_model if is_model else _export_study)(args)


def _export_model(args: argparse.Namespace) -> None:
    from petcore.analysis.validation import check_thresholds
    from petcore.data.classes import refuse_classes
    from petcore.models.model import load_model

    for name in ("dataset", "learner", "costs", "report_only"):
        if getattr(args, name):
            raise PetError(f"--{name.replace('_', '-')} is for exporting a study, and {args.study} is a model.")
    model = load_model(args.study)
    model = replace(model, schema=_relabelled(model.schema, args))
    if args.decide_at is not None:
        refuse_classes(model.schema, "A threshold")
        model = replace(model, threshold=check_thresholds([args.decide_at])[0])
    options = {name: value for name in ("dialect", "table") if (value := getattr(args, name))}
    export_model(model, args.folder, overwrite=args.overwrite, **options)
    print(f"Wrote {args.folder}, with made-up cases to check it by.")


def _relabelled(schema: "Schema", args: argparse.Namespace) -> "Schema":
    from petcore.importing.choices import Choices

    features, sources = schema.features, schema.recipe.sources
    choices = Choices.of({"label": args.label, "unit": args.unit, "order": args.order})
    described = choices.with_exact_names(list(dict.fromkeys(each.name for each in features + sources))).described
    return replace(
        schema,
        features=tuple(map(described, features)),
        recipe=replace(schema.recipe, sources=tuple(map(described, sources))),
        names=replace(schema.names, event=args.event or schema.names.event),
    )


def _export_study(args: argparse.Namespace) -> None:
    from petcore.analysis.validation import check_thresholds
    from petcore.report.export.folder import REPORT_FILES, export_report
    from petcore.report.saved_selection import saved_selection
    from petcore.study.storage.reader import open_study

    study = open_study(args.study)
    study.relabel(label=args.label, unit=args.unit, order=args.order, event=args.event)
    selection = replace(saved_selection(study), dataset=args.dataset)
    for what, name, known in (
        ("learner", args.learner, study.plan.learners),
        ("data set", args.dataset, study.plan.datasets),
    ):
        if name is not None and name not in known:
            raise unknown(what, name, known)
    if args.learner is not None:
        selection = replace(selection, learner=args.learner)
    if args.costs:
        selection = with_costs(replace(selection, threshold=None), args)
    if args.decide_at is not None:
        selection = replace(selection, threshold=check_thresholds([args.decide_at])[0])
    if args.report_only:
        paths = [args.folder / name for name in REPORT_FILES]
        export_report(study, paths, selection, overwrite=args.overwrite)
        print("Wrote", ", ".join(map(str, paths)))
    else:
        options = {"dataset": args.dataset, "selection": selection, "width": args.width, "dpi": args.dpi}
        export_with_progress(study, args.folder, overwrite=args.overwrite, figures=args.figures, **options)


def export_with_progress(study: "Source", folder: Path, **options: Any) -> None:
    from petcore.report.export.folder import export_study

    with showing("Exporting") as progress:
        written = export_study(study, folder, progress=progress, **options)
    print(f"Wrote {len(written)} files to {folder}. Start with {folder / 'report.html'}")
