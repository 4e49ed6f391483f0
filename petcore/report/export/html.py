"""The report: one HTML file that needs nothing beside it."""

import base64
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import PureWindowsPath

import jinja2

from petcore.importing.choices import as_flags
from petcore.report.cells import format_cell
from petcore.report.exhibit import Exhibit, Topic
from petcore.report.export.tables import heading, holds_numbers
from petcore.report.topics.summary import data_warnings
from petcore.report.words import counted, listing
from petcore.study.storage.reader import Study

_MOST_ROWS = 60


@dataclass(frozen=True)
class Section:
    topic: Topic
    dataset: str | None  # set where the section belongs under one of several data sets
    exhibit: Exhibit
    svg: bytes | None


def report_page(study: Study, sections: Sequence[Section]) -> str:
    pages = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined)
    pages.filters |= {"cell": format_cell, "base64": lambda data: base64.b64encode(data).decode()}
    template = pages.from_string(files("pet_resources").joinpath("report.html.j2").read_text(encoding="utf-8"))
    return template.render(
        study=study,
        sections=sections,
        extent=_extent(study),
        methods=_methods(study),
        commands=commands(study),
        outside=[name for name in study.plan.learners if not study.learners[name].runs_by_name],
        warnings={name: data_warnings(study, name) for name in study.plan.datasets},
        heading=heading,
        holds_numbers=holds_numbers,
        most_rows=_MOST_ROWS,
    )


def commands(study: Study) -> list[str]:
    """What repeats the study. Import options hold for a whole command, so files read differently get one each."""
    plan = study.plan
    design = ["--learners", ",".join(name for name in plan.learners if study.learners[name].runs_by_name)]
    design += ["--train-sizes", ",".join(f"{size:.15g}" for size in plan.train_percents)]
    design += ["--repeats", str(plan.repeats), "--seed", str(plan.seed), *plan.design.flags]
    sources: dict[tuple[str, ...], list[str]] = {}
    for name in plan.datasets:
        origin = study.descriptions[name].origin
        source = PureWindowsPath(origin.source).name or name  # 1.0.0 stored folders too, with either slash
        sources.setdefault(tuple(as_flags(origin.choices)), []).append(f"./{source}" if source[0] == "-" else source)
    return [
        shlex.join(["petcore", "run", *data, *flags, *design, "--out", "repeated.petlab"])
        for flags, data in sources.items()
    ]


def _extent(study: Study) -> str:
    plan = study.plan
    counts = {"data set": len(plan.datasets), "learner": len(plan.learners), "training size": len(plan.train_percents)}
    return " · ".join(
        counted(n, noun) for noun, n in (counts | {"repeat": plan.repeats, "fit": len(study.fits())}).items()
    )


def _methods(study: Study) -> str:
    plan = study.plan
    sizes = listing([f"{size:g}%" for size in plan.train_percents], 99)
    tested = plan.design.tested_on
    return (
        f"With PET Lab {study.version}, we trained {listing(plan.learners, 999)} on {sizes} of the rows of "
        f"{counted(len(plan.datasets), 'data set')}, and tested on {tested}, in {counted(plan.repeats, 'repeat')} "
        f"(seed {plan.seed}). Splits were stratified, training sets were nested, and all learners shared them. Cross "
        "entropy is in bits; calibration, refinement and resolution use ⌈log₂ N⌉ + 1 bins of equal width for N test "
        "rows. On one data set, learners were compared with the leader by paired t-tests with the corrected variance "
        "of Nadeau and Bengio (2003); across data sets, by Friedman's test and then Wilcoxon signed-rank tests on "
        "all pairs. Both were two-sided at 5%, with Holm's adjustment."
    )
