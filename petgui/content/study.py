"""The open study: what it holds, its topics, and the choices that it keeps."""

import time
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from petcore.analysis.grid import mean
from petcore.analysis.study_evidence import whole
from petcore.analysis.sweep import find_sweeps
from petcore.errors import PetError
from petcore.evaluation.binning import BINNINGS
from petcore.evaluation.registry import METRICS
from petcore.learners.spec import Ability
from petcore.report.exhibit import Exhibit, Selection, Step
from petcore.report.saved_selection import save_labels, save_selection, saved_selection
from petcore.report.style import learner_style
from petcore.report.topics.defaults import settle
from petcore.report.topics.registry import TOPICS, show, under
from petcore.report.topics.scope import Scope, scope
from petcore.study.storage.reader import Study, open_study
from petcore.words import counted
from petgui.content.messages import Badge, Cell, Option, Overview, StudyHandle


def get_ready() -> None:
    for module in ("compare", "curves", "validate"):
        import_module(f"petgui.content.{module}")


@lru_cache(maxsize=1)
def _opened(handle: StudyHandle) -> Study:
    return open_study(handle.path)


def opened(handle: StudyHandle) -> Study:
    study = _opened(handle)
    study.refresh()
    return study


def settled(handle: StudyHandle, selection: Selection, step: Step, *, one_dataset: bool) -> tuple[Study, Selection]:
    """The study under the design that suits the step, and the selection with nothing left open."""
    like = replace(TOPICS["threshold"], step=step, one_dataset=one_dataset, needs_training=step == "Use")
    study = under(opened(handle), like, selection)
    schema = study.descriptions[settle(study, like, selection).dataset or study.plan.datasets[0]].schema
    if not (one_dataset and schema.classes):
        return study, replace(settle(study, like, selection), positive=None)
    # The model is chosen over all the classes, and is then shown for one against the rest.
    positive = selection.positive if selection.positive in schema.classes else schema.positive
    chosen = replace(settle(study, like, selection), positive=positive, threshold=selection.threshold)
    return study, settle(study.for_class(positive), like, chosen)


def scoped(handle: StudyHandle, selection: Selection, step: Step, *, one_dataset: bool) -> tuple[Scope, Selection]:
    study, chosen = settled(handle, selection, step, one_dataset=one_dataset)
    fits = Selection(chosen.dataset, study.plan.design.name, chosen.train_percent, chosen.learner, chosen.hidden)
    return _scope(
        handle,
        replace(fits, positive=chosen.positive),
        (study.n_finished, study.n_fits, tuple(study.file.descriptions)),
    ), chosen


@lru_cache(maxsize=6)
def _scope(handle: StudyHandle, fits: Selection, state: object) -> Scope:
    """The cards of a page share their evidence, while the study is in one state."""
    study = under(_opened(handle), TOPICS["summary"], fits)
    return scope(study if fits.positive is None else study.for_class(fits.positive), fits)


def topic(handle: StudyHandle, selection: Selection, name: str) -> Exhibit:
    return show(opened(handle), name, selection)[1]


def overview(handle: StudyHandle, selection: Selection, step: Step, one_dataset: bool) -> Overview:
    study, chosen = settled(handle, selection, step, one_dataset=one_dataset)
    plan, everything, fits = study.plan, study.file.plan, study.fits()
    rows = fits[fits["dataset"] == chosen.dataset].groupby("train_percent")["n_train"].mean()
    learners = [
        Option(name, name, each.variant.spec.description if each.variant else "", learner_style(name, study.learners))
        for name, each in study.learners.items()
        if name in plan.learners and not (step == "Use" and each.is_score)
    ]
    overall = [Option(None, f"All {len(plan.datasets)}")] if plan.datasets[1:] and not one_dataset else []
    trees = [option for option in learners if study.learners[option.value].can(Ability.SINGLE_TREE)]
    best_tree = settle(study, TOPICS["tree"], selection).learner
    schema = study.descriptions[chosen.dataset].schema if chosen.dataset else None
    classes, share = schema.classes if schema else (), "% of the rows"
    if schema and schema.outcome.by_horizon:
        share += ", less those that left before the horizon: their outcome is not known, so they are not trained on"
    options = {
        "dataset": overall + [Option(name, name) for name in everything.datasets],
        "design": [
            Option(each.name, each.test_table or each.name, f"Tested on {each.tested_on}.")
            for each in everything.designs
        ],
        "train_percent": [
            Option(size, f"{rows[size]:,.0f} rows" if size in rows else f"Train {size:g}%", f"{size:g}{share}.")
            for size in plan.train_percents
            if plan.design.trains
        ],
        "learner": learners,
        "positive": [Option(label, label, "This class against the rest.") for label in classes],
        "tree": sorted(trees, key=lambda option: option.value != best_tree),
        "metric": [Option(name, metric.label, metric.description) for name, metric in METRICS.items()],
        "binning": [Option(name, binning.label, binning.description) for name, binning in BINNINGS.items()],
    }
    # A recalibrated variant does not take the place of a learning curve.
    sweeps = [
        s for s in find_sweeps(study.learners.values()) if s.setting != "recalibrate" or len(plan.train_percents) == 1
    ]
    has = {"class-share": everything.class_shares, "sweep": sweeps}
    return Overview(replace(chosen, design=plan.design.name), options, tuple(name for name in has if has[name]))


def saved_choices(handle: StudyHandle) -> Selection:
    return saved_selection(opened(handle))


def save_choices(handle: StudyHandle, selection: Selection) -> None:
    save_selection(opened(handle), selection)


def relabel(handle: StudyHandle, keywords: dict[str, Any]) -> Path:
    save_labels(opened(handle), **keywords)
    return handle.path


def recent(paths: tuple[Path, ...], running: Path | None) -> dict[Path, list[Cell]]:
    """For each study that opens: what it is about, its error curve, its best model, how far it is, and its age."""
    found = {}
    for path in (path for path in paths if path.suffix.lower() == ".petlab"):
        with suppress(PetError, OSError):
            found[path] = _in_brief(path, path.stat().st_mtime, path == running)
    return found


@lru_cache(maxsize=30)
def _in_brief(path: Path, changed: float, is_running: bool) -> list[Cell]:
    study = under(open_study(path), TOPICS["summary"], Selection())
    names, grid, is_done = study.plan.datasets, whole(study).complete_datasets(), study.n_finished >= study.n_fits
    about = counted(len(names), "data set") if names[1:] else f"{study.descriptions[names[0]].n_rows:,} rows"
    best, heights = "", ()
    if grid:
        best = grid.only(train_percents=grid.train_percents[-1:]).ranked("mse")[0]
        errors = mean(mean(grid.only(learners=[best])["mse"]), axis=0)[0]
        heights = tuple(np.nan_to_num((errors - errors.min()) / (np.ptp(errors) or 1)).tolist())
    status = ("running", "Running") if is_running else ("good", "Finished") if is_done else ("paused", "Unfinished")
    days = (date.today() - date.fromtimestamp(changed)).days
    age = ("Today", "Yesterday")[days] if 0 <= days < 2 else time.strftime("%d %b %Y", time.localtime(changed))
    return [
        Cell(below=f"{about} · {counted(len(study.learners), 'model')}"),
        Cell(curve=heights if len(heights) > 1 else ()),
        Cell(best, note="so far" if best and not is_done else ""),
        Cell(badge=Badge(*status)),
        Cell(age, "muted"),
    ]
