"""petcore export: every table and figure of a study."""

import argparse
from pathlib import Path


def add_parser(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "export",
        help="write a study's tables, figures and report",
        description="Write a study's scores as CSV, its tables as CSV and LaTeX, its figures as PDF, SVG and PNG, "
        "and report.html.",
    )
    parser.add_argument("study", type=Path, metavar="STUDY", help="a .petlab file")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write; made if it is not there")
    parser.add_argument("--dataset", metavar="NAME", help="every topic for this data set, in place of the overall ones")
    parser.add_argument("--width", choices=("one-column", "two-column"), default="two-column", help="of the figures")
    parser.add_argument("--dpi", type=int, default=300, metavar="N", help="resolution of PNG figures (default: 300)")
    parser.add_argument("--overwrite", action="store_true", help="replace the files of an earlier export")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from petcore.report.export.folder import export_study
    from petcore.study.storage.reader import open_study

    study, console = open_study(args.study), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Exporting", total=None)
        written = export_study(
            study,
            args.folder,
            overwrite=args.overwrite,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
            dataset=args.dataset,
            width=args.width,
            dpi=args.dpi,
        )
    print(f"Wrote {len(written)} files to {args.folder}. Start with {args.folder / 'report.html'}")
