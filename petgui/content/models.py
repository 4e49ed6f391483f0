"""The Use step: a study's model or a saved one, its reasons, and new rows.

Each call names its model, and caches keep the work. So a child that has been stopped can be replaced by a new one.
"""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from petcore.analysis.updating import updated
from petcore.errors import PetError
from petcore.importing.judged_rows import with_outcomes
from petcore.learners.variants import find_variant
from petcore.models.batches import Progress, predict_values
from petcore.models.case import read_case
from petcore.models.cell_text import cell_text
from petcore.models.importance import Importance
from petcore.models.model import Model, load_model
from petcore.models.score_file import Scored, has_outcomes, score_rows, write_scored
from petcore.report.cells import percent, with_interval
from petcore.report.exhibit import Exhibit, NothingToShow, Selection
from petcore.report.model import NOT_CAUSES
from petcore.report.model.card import card, with_record
from petcore.report.model.features import feature_effect, ranked_columns, what_matters
from petcore.report.model.formula import MOST_LISTED, formula_name, specification
from petcore.report.model.new_rows import assessment, likeliest_rows, scoring_sentence, validation
from petcore.report.model.reasons import reasons
from petcore.report.topics.scope import focus
from petcore.standalone.export import export_model, why_not
from petcore.study.final_model import final_model, held_out_importance, importance_on
from petcore.study.storage.reader import Study
from petcore.words import counted
from petgui.content import messages
from petgui.content.matching import matched
from petgui.content.messages import Badge, Board, Case, Cell, Column, FileVersion, ModelSource, SecondFile, StudyHandle
from petgui.content.remedy import fault
from petgui.content.study import opened, scoped, settled
from petgui.content.tables import unchanged
from petgui.content.views import Content

_STANDALONE = ("html", "xlsx", "sql", "onnx")
_scored: dict[tuple[Model, SecondFile], Scored] = {}  # the last one only


def _chosen(handle: StudyHandle, selection: Selection) -> tuple[Study, str, str, float | None]:
    study, chosen = settled(handle, replace(selection, design=None), "Use", one_dataset=True)
    if chosen.dataset is None or chosen.learner is None:
        raise PetError("Nothing was trained here: the study only judges columns of probabilities.")
    return study, chosen.dataset, chosen.learner, chosen.threshold


@lru_cache(maxsize=2)
def _loaded(file: FileVersion) -> Model:
    return load_model(unchanged(file))


@lru_cache(maxsize=2)
def _trained(handle: StudyHandle, dataset: str, learner: str) -> Model:
    return final_model(opened(handle), dataset, learner)


@lru_cache(maxsize=50)
def _importance(handle: StudyHandle, dataset: str, learner: str, sizes: tuple[float, ...]) -> Importance | None:
    """Another largest size, in a study that was continued, is another answer."""
    return held_out_importance(_chosen(handle, Selection(dataset))[0], dataset, learner)


@lru_cache(maxsize=1)
def _deciding(model: Model, threshold: float | None, positive: str | None) -> Model:
    """A model of several classes has no threshold, and explains one class at a time."""
    if model.schema.classes:
        return model.for_class(positive if positive in model.schema.classes else model.schema.positive)
    return replace(model, trained_on=model.profile, threshold=threshold)


def _model(source: ModelSource, selection: Selection) -> Model:
    """Enough to predict and explain with. A study's has nothing of the study on its card."""
    if isinstance(source, FileVersion):
        return _deciding(_loaded(source), selection.threshold or _loaded(source).threshold, selection.positive)
    _, dataset, learner, threshold = _chosen(source, selection)
    return _deciding(_trained(source, dataset, learner), threshold, selection.positive)


def _whole(source: ModelSource, selection: Selection) -> Model:
    """With the card as the study stands now."""
    if isinstance(source, FileVersion):
        return _model(source, selection)
    study, dataset, learner, _ = _chosen(source, selection)
    importance = _importance(source, dataset, learner, study.plan.train_percents)
    return with_record(_model(source, selection), opened(source).holding(dataset), dataset, importance)


def open_model(source: ModelSource, selection: Selection) -> messages.OpenModel:
    model, is_saved = _whole(source, selection), isinstance(source, FileVersion)
    rows, variant = f"{counted(model.card.n_rows, 'row')} of {model.card.dataset}", find_variant(model.name)
    lead = f"It is now trained on all {rows}. See how it decides, then hand it over."
    if isinstance(source, FileVersion):
        lead = f"{source.path.name} was trained on {rows}{', and updated since' if model.card.updates else ''}."
    elif word := _fault(source, selection):
        step = "Compare" if model.schema.classes else "Validate"  # which shows one class at a time
        lead = f"Take care: in testing, its probabilities were {word}. {step} says what to do."
    return messages.OpenModel(
        name=model.name,
        lead=lead,
        file_stem=source.path.stem if is_saved else f"{model.card.dataset} {model.name}",
        fields=[_field(model, at) for at in ranked_columns(model)],
        typical=model.profile.typical(),
        threshold=model.threshold,
        classes=model.schema.classes,
        refusals={suffix: why_not(model, f".{suffix}") for suffix in _STANDALONE},
        formula=formula_name(model),
        can_be_saved=is_saved or (variant is not None and variant.spec.source == "built-in"),
    )


def _fault(handle: StudyHandle, selection: Selection) -> str:
    _, dataset, learner, _ = _chosen(handle, selection)
    try:
        part, chosen = scoped(handle, Selection(dataset, learner=learner), "Validate", one_dataset=False)
        return fault(part, focus(part, chosen))
    except NothingToShow:
        return ""


def _field(model: Model, column: int) -> messages.Field:
    feature, quantiles = model.schema.features[column], model.profile.quantiles[column]
    is_flag = model.profile.is_flag(column, feature)
    ends = () if is_flag or feature.kind == "nominal" else quantiles[[0, -1]]
    return messages.Field(column, feature, " to ".join(cell_text(feature, end) for end in ends), is_flag)


def about(source: ModelSource, selection: Selection) -> Exhibit:
    return card(_whole(source, selection))


def printed(source: ModelSource, selection: Selection, part: int) -> Exhibit:
    """One part of the model in print, with the titles of all the parts."""
    if not (parts := specification(_model(source, selection), MOST_LISTED)):
        raise PetError("This model has no formula to print.")
    return Content(**vars(parts[min(part, len(parts) - 1)]), data=[each.title for each in parts])


def importance(source: ModelSource, selection: Selection, most: int, rows: SecondFile | None = None) -> Exhibit:
    """A model without a study is measured on the new `rows`, if they have outcomes."""
    if isinstance(source, StudyHandle):
        study, dataset, learner, _ = _chosen(source, selection)
        schema, found = (
            study.descriptions[dataset].schema,
            _importance(source, dataset, learner, study.plan.train_percents),
        )
    else:
        schema, found = _loaded(source).schema, _loaded(source).card.importance
        found = found or (_importance_on(source, rows) if rows else None)
    exhibit = what_matters(schema, found)
    if found is None:
        return exhibit
    gains, cells = np.maximum(found.rise, 0), []
    order = np.argsort(-found.rise, kind="stable")[:most].tolist()
    for at, (_, *rise) in zip(order, found.frame(schema).itertuples(index=False), strict=False):
        feature, tip = schema.features[at], f"Shuffling it raises the Brier score by {with_interval(rise, 4)}."
        bar = Cell(bar=float(gains[at] / (gains.max() or 1)), bold=bool(rise[1] > 0), tip=tip)
        cells.append([Cell(feature.title), bar, Cell(f"{gains[at] / (gains.sum() or 1):.0%}", "soft", tip=tip)])
    caption = f"Each feature's share of the error that shuffling adds, on {found.rows}. Pale bars could be chance."
    board = Board((Column(), Column(stretch=1), Column(right=True)), cells, keys=order)
    return Content(exhibit.title, (), f"{caption} {NOT_CAUSES}", exhibit.chart, exhibit.table, board=board)


@lru_cache(maxsize=1)
def _importance_on(source: FileVersion, rows: SecondFile) -> Importance | None:
    try:
        scored = _scored_rows(source, Selection(), rows)
        return importance_on(scored.model, with_outcomes(scored.rows, scored.model.card.group))
    except PetError:  # the rows have no outcomes, or others than the model's, which their own tab says
        return None


def effect(source: ModelSource, selection: Selection, column: int) -> Exhibit:
    model = _model(source, selection)
    exhibit = feature_effect(model, column)
    label = f"Chance of {model.schema.positive}" if model.schema.classes else "Mean probability"
    if chart := exhibit.chart:  # the card is too small for the outcome's name
        (panel,) = chart.panels
        axis = "x" if panel.counts_lines else "y"
        chart = replace(chart, panels=[replace(panel, **{axis: replace(getattr(panel, axis), label=label)})])
    return replace(exhibit, answer=(), caption=f"{exhibit.answer[0]}\n{exhibit.caption}", chart=chart)


def why(source: ModelSource, selection: Selection, case: bytes, typed: tuple[tuple[str, str], ...] = ()) -> Exhibit:
    """`typed` are the fields of the case that the user has changed, by feature.

    Its data is a `Risk`, or else the names of the fields that cannot be read.
    """
    model, values = _model(source, selection), np.frombuffer(case, np.float32).copy()
    try:
        values = read_case(model, values, dict(typed)).astype(np.float32) if typed else values
    except PetError:
        if not (wrong := _unreadable(model, values, dict(typed))):
            raise
        return Content("", (*wrong.values(), "Leave a field empty if its value is not known."), data=list(wrong))
    each = {c: float(predict_values(model.for_class(c).predictor, values[None])[0]) for c in model.schema.classes}
    if each and selection.positive not in each:
        model = model.for_class(max(each, key=each.__getitem__))
    exhibit, probability, badge = reasons(model, values), float(predict_values(model.predictor, values[None])[0]), None
    if model.threshold is not None:
        status, side = ("flagged", "At or above") if probability >= model.threshold else ("behind", "Below")
        badge = Badge(status, f"{side} the {percent(model.threshold)} threshold")
    risk = messages.Risk(model.schema.event, probability, badge, dict(sorted(each.items(), key=lambda it: -it[1])))
    return Content(
        exhibit.title, exhibit.answer[1:], f"{exhibit.answer[0]}\n{exhibit.caption}", exhibit.chart, data=risk
    )


def _unreadable(model: Model, values: np.ndarray, typed: dict[str, str]) -> dict[str, str]:
    """What each field that cannot be read needs, by its name."""
    wrong = {}
    for feature, usual in zip(model.schema.features, model.profile.typical(), strict=True):
        try:
            if feature.name in typed:
                read_case(model, values, {feature.name: typed[feature.name]})
        except PetError:
            wrong[feature.name] = f"For {feature.title}, type a value such as {cell_text(feature, usual)}."
    return wrong


def held_out_case(handle: StudyHandle, selection: Selection, row_number: int) -> Case:
    """`row_number` is as the list of held-out rows gives it."""
    study, chosen = settled(handle, selection, "Validate", one_dataset=True)
    data = study.tested(chosen.dataset or "")
    row, schema = np.flatnonzero(data.row_numbers == row_number)[0], data.schema
    outcome = schema.positive_name if data.labels[row] else schema.negative_name
    seen = "" if study.plan.design.test_table else ". This model was trained on it"
    return Case(data.values[row].tobytes(), f"Row {row_number:,} of {data.name}, whose outcome is {outcome}{seen}")


def _scored_rows(source: ModelSource, selection: Selection, rows: SecondFile) -> Scored:
    model = _model(source, selection)
    key = (
        _loaded(source) if isinstance(source, FileVersion) else _trained(source, *_chosen(source, selection)[1:3]),
        rows,
    )
    if key not in _scored:
        _scored.clear()
        _scored[key] = score_rows(model, model.read(unchanged(rows.file), dict(rows.match), rows.without))
    return replace(_scored[key], model=replace(_scored[key].model, threshold=model.threshold))


def score(source: ModelSource, selection: Selection, rows: SecondFile) -> messages.ScoredRows | messages.Mismatch:
    scored = matched(partial(_scored_rows, source, selection), rows, _model(source, selection).schema, judged=False)
    if isinstance(scored, messages.Mismatch):
        return scored
    positions, columns = likeliest_rows(scored)
    return messages.ScoredRows(
        summary=scoring_sentence(scored, rows.file.path.name, len(positions)),
        notes=scored.rows.notes,
        table={
            key: messages.TableColumn(each.heading, "", each.texts, {}, each.numbers) for key, each in columns.items()
        },
        values=scored.rows.data.values[positions],
        has_outcomes=has_outcomes(scored.rows),
    )


def validated(source: ModelSource, selection: Selection, rows: SecondFile) -> Exhibit:
    return validation(_scored_rows(source, selection, rows))


def save_model(source: ModelSource, selection: Selection, out: Path) -> str:
    """Here and below, the file dialog has already asked about replacing."""
    _whole(source, selection).save(out, overwrite=True)
    return f"Saved {out.name}. It opens without the study. It holds summaries of your rows, and is not anonymous."


def hand_over(source: ModelSource, selection: Selection, sql: dict[str, str], out: Path) -> str:
    """`sql` has the dialect and the table, for a query."""
    export_model(_whole(source, selection), out, overwrite=True, **sql)
    return f"Saved {out.name}. It comes with made-up cases and their probabilities, to check it by."


def save_scored(
    source: ModelSource,
    selection: Selection,
    rows: SecondFile,
    explain: bool,
    flagged: bool,
    out: Path,
    progress: Progress,
) -> str:
    scored = _scored_rows(source, selection, rows)
    return " ".join(write_scored(scored, out, overwrite=True, explain=explain, flagged_only=flagged, progress=progress))


def save_validation(source: ModelSource, selection: Selection, rows: SecondFile, out: Path) -> str:
    from petcore.report.export.folder import export_report  # matplotlib is slow to load

    scored = _scored_rows(source, selection, rows)
    export_report(assessment(scored), [out], Selection(threshold=scored.model.threshold), overwrite=True)
    return f"Saved {out.name}."


def save_updated(source: ModelSource, selection: Selection, rows: SecondFile, out: Path) -> str:
    model = updated(_whole(source, selection), with_outcomes(_scored_rows(source, selection, rows).rows))
    model.save(out, overwrite=True)
    return f"Saved {out.name}. {model.card.updates[-1]}"
