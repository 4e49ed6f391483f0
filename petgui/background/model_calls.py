"""What the Use step asks of its child process.

Each call names its model, and caches keep the work. So a child that has been stopped can be replaced by a new one.
"""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from petcore.analysis.updating import updated
from petcore.errors import PetError
from petcore.files import reporting, writing
from petcore.importing.judged_rows import with_outcomes
from petcore.learners.variants import parse_variant
from petcore.models.batches import Progress, silent
from petcore.models.case import read_case
from petcore.models.cell_text import cell_text
from petcore.models.importance import Importance
from petcore.models.model import Model
from petcore.models.model_file import load_model
from petcore.models.score_file import Scored, has_outcomes, score_rows, write_scored
from petcore.report.cells import percent
from petcore.report.exhibit import Exhibit, Selection
from petcore.report.model.card import card, with_record
from petcore.report.model.features import ranked_columns, what_matters_and_how
from petcore.report.model.formula import MOST_LISTED, formula, formula_name
from petcore.report.model.new_rows import assessment, likeliest_rows, scoring_sentence, validation
from petcore.report.model.reasons import reasons
from petcore.report.topics.registry import TOPICS, under
from petcore.report.words import counted
from petcore.study.final_model import final_model, held_out_importance, importance_on
from petgui.background.messages import StudyHandle, TableColumn, ViewData
from petgui.background.model_messages import (
    Case,
    Field,
    FileVersion,
    ModelSource,
    OpenModel,
    SavedModel,
    ScoredRows,
    StudyModel,
)
from petgui.background.study_calls import opened, view_of

_scored: dict[tuple[object, FileVersion], Scored] = {}  # the last one only


def _version(path: Path) -> FileVersion:
    with reporting(path, "read"):
        about = path.stat()
    return FileVersion(path, about.st_mtime_ns, about.st_size)


def _unchanged(file: FileVersion) -> Path:
    if _version(file.path) != file:
        raise PetError(f"{file.path.name} has changed since it was opened. Open it again.")
    return file.path


@lru_cache(maxsize=2)
def _loaded(file: FileVersion) -> Model:
    return load_model(_unchanged(file))


def _saved(path: Path) -> SavedModel:
    file = _version(path)
    return SavedModel(file, _loaded(file).threshold)


@lru_cache(maxsize=2)
def _trained(handle: StudyHandle, dataset: str, learner: str) -> Model:
    return final_model(opened(handle), dataset, learner)


@lru_cache(maxsize=50)
def _importance(handle: StudyHandle, dataset: str, learner: str, sizes: tuple[float, ...]) -> Importance | None:
    """Another largest size, in a study that was continued, is another answer."""
    return held_out_importance(opened(handle), dataset, learner)


def _model(source: ModelSource) -> Model:
    """Enough to predict and explain with. A study's has nothing of the study on its card."""
    if isinstance(source, SavedModel):
        return _deciding(_loaded(source.file), source.threshold)
    trained = _trained(source.handle, source.dataset, source.learner)
    return _deciding(trained, source.threshold)


@lru_cache(maxsize=1)
def _deciding(model: Model, threshold: float | None) -> Model:
    return replace(model, trained_on=model.profile, threshold=threshold)


def _whole(source: ModelSource) -> Model:
    """With the card as the study stands now."""
    if isinstance(source, SavedModel):
        return _model(source)
    study = opened(source.handle)
    study.refresh()
    importance = _importance(source.handle, source.dataset, source.learner, study.plan.train_percents)
    return with_record(_model(source), study, source.dataset, importance)


def open_model(wanted: StudyModel | Path) -> OpenModel:
    source: ModelSource = _saved(wanted) if isinstance(wanted, Path) else wanted
    model = _whole(source)
    rows = f"{counted(model.card.n_rows, 'row')} of {model.card.dataset}"
    if isinstance(source, SavedModel):
        stem, subtitle = source.file.path.stem, f"{source.file.path.name}, trained on {rows}"
    else:
        stem, subtitle = f"{source.dataset} {source.learner}", f"Trained on all {rows}"
    return OpenModel(
        source=source,
        title=card(model).title,
        subtitle=subtitle + (", and updated since" if model.card.updates else ""),
        file_stem=stem,
        features=model.schema.features,
        fields=[Field(column, model.schema.features[column], _hint(model, column)) for column in ranked_columns(model)],
        typical=model.profile.typical(),
        formula=formula_name(model),
        can_be_saved=isinstance(source, SavedModel) or parse_variant(model.name, stored=True).spec.source == "built-in",
    )


def _hint(model: Model, column: int) -> str:
    feature, quantiles = model.schema.features[column], model.profile.quantiles[column]
    return "" if feature.kind == "nominal" else " to ".join(cell_text(feature, end) for end in quantiles[[0, -1]])


def save_model(source: ModelSource, path: Path) -> str:
    """Here and below, the file dialog has already asked about replacing."""
    _whole(source).save(path, overwrite=True)
    return f"Saved {path.name}. It opens without the study. It holds summaries of your rows, and is not anonymous."


def show_card(source: ModelSource) -> ViewData:
    return view_of(replace(card(_whole(source)), title="About this model"))


def show_features(source: ModelSource, column: int | None, file: FileVersion | None) -> ViewData:
    """`file` has new rows with outcomes, on which a model without a study is measured."""
    model = _whole(source)
    importance = model.card.importance or (_importance_on(source, file) if file else None)
    return view_of(what_matters_and_how(model, importance, column))


@lru_cache(maxsize=1)
def _importance_on(source: ModelSource, file: FileVersion) -> Importance | None:
    scored = _scored_rows(source, file)
    try:
        return importance_on(scored.model, with_outcomes(scored.rows, scored.model.card.group))
    except PetError:  # the outcomes are not the model's, which the Validation tab says
        return None


def show_formula(source: ModelSource) -> ViewData:
    return view_of(formula(_model(source), MOST_LISTED) or Exhibit(""))


def show_reasons(source: ModelSource, values: np.ndarray, typed: dict[str, str] | None = None) -> ViewData:
    """`typed` are the fields of the row that the user has changed, by feature."""
    model = _model(source)
    try:
        return view_of(reasons(model, read_case(model, values, typed) if typed else values))
    except PetError as error:
        return view_of(Exhibit("No probability yet", (str(error),)))


def held_out_case(source: StudyModel, row_number: int, selection: Selection) -> Case:
    """`row_number` is as the list of held-out rows gives it."""
    study = opened(source.handle)
    study.refresh()
    study = under(study, TOPICS["held-out"], selection)
    data, size = study.tested(source.dataset), selection.train_percent or study.plan.train_percents[-1]
    predictions = study.held_out_in_repeat(source.dataset, source.learner, size, selection.repeat)
    places = np.flatnonzero(data.row_numbers[predictions.rows] == row_number)
    if not len(places):
        raise PetError(f"Row {row_number:,} of {source.dataset} was not held out in this fit.")
    row, schema = predictions.rows[places[0]], data.schema
    is_own = study.plan.design.test_table is None
    origin = (
        f"Row {row_number:,} of {data.name}, whose outcome is "
        f"{schema.positive_name if data.labels[row] else schema.negative_name}. Held out in the study, it got "
        f"{percent(predictions.probabilities[places[0]])}."
    )
    return Case(data.values[row], origin + (" This model was trained on all the rows, this one too." if is_own else ""))


def _scored_rows(source: ModelSource, file: FileVersion, progress: Progress = silent) -> Scored:
    model = _model(source)
    key = (source._replace(threshold=None), file)
    if key not in _scored:
        _scored.clear()
        _scored[key] = score_rows(model, model.read(_unchanged(file)), progress)
    return replace(_scored[key], model=model)


def score(source: ModelSource, wanted: FileVersion | Path, progress: Progress) -> ScoredRows:
    file = _version(wanted) if isinstance(wanted, Path) else wanted
    scored = _scored_rows(source, file, progress)
    positions, columns = likeliest_rows(scored)
    return ScoredRows(
        file=file,
        summary=scoring_sentence(scored, file.path.name, len(positions)),
        notes=scored.rows.notes,
        table={key: TableColumn(each.heading, "", each.texts, {}, each.numbers) for key, each in columns.items()},
        values=scored.rows.data.values[positions],
        has_outcomes=has_outcomes(scored.rows),
    )


def save_scored(
    source: ModelSource, file: FileVersion, explain: bool, flagged_only: bool, out: Path, progress: Progress
) -> str:
    scored = _scored_rows(source, file, progress)
    return " ".join(
        write_scored(scored, out, overwrite=True, explain=explain, flagged_only=flagged_only, progress=progress)
    )


def show_validation(source: ModelSource, file: FileVersion) -> ViewData:
    return view_of(validation(_scored_rows(source, file)))


def save_validation(source: ModelSource, file: FileVersion, out: Path) -> str:
    from petcore.report.export.folder import export_report  # matplotlib is slow to load

    scored = _scored_rows(source, file)
    export_report(assessment(scored), [out], Selection(threshold=scored.model.threshold), overwrite=True)
    return f"Saved {out.name}."


def save_updated(source: ModelSource, file: FileVersion, out: Path) -> str:
    model = updated(_whole(source), with_outcomes(_scored_rows(source, file).rows))
    model.save(out, overwrite=True)
    return f"Saved {out.name}. {model.card.updates[-1]}"


def save_figure(_: ModelSource, shown: ViewData, out: Path) -> str:
    from petcore.report.export.figures import render

    kind = out.suffix.lower()[1:]
    figure = render(Exhibit(shown.title, chart=shown.chart), [kind], width="two-column", dpi=300)[kind]
    with writing(out, overwrite=True) as scratch:
        scratch.write_bytes(figure)
    return f"Saved {out.name}."
