"""What a study's report says, and in what order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from petcore.data.dataset import Dataset
from petcore.learners.spec import Ability
from petcore.learners.variants import Variant
from petcore.report.cells import format_cell
from petcore.report.characteristics import MOST_FEATURES, by_outcome, characteristics
from petcore.report.document import Block, Code, Document, Figure, Paragraph, Section, TableBlock
from petcore.report.exhibit import Exhibit, Selection, Table
from petcore.report.methods import (
    LEARNER_METHODS,
    commands,
    flow_of_rows,
    methods,
    open_items,
    scores_methods,
    training_command,
    validating_command,
)
from petcore.report.model import NOT_CAUSES
from petcore.report.model.features import what_matters
from petcore.report.model.formula import formula, has_formula
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.registry import TOPICS, show
from petcore.report.topics.scope import Source, findings, settle, trains
from petcore.report.topics.summary import NEXT
from petcore.report.words import PAPER, counted, listing
from petcore.study.final_model import final_model, held_out_importance
from petcore.study.storage.reader import Study
from petcore.version import VERSION

_MOST_TERMS, _MOST_RULES = 100, 15
_MARKS = "Bold: the best. Grey: clearly behind the best."


def report(study: Source, selection: Selection) -> Document:
    """On the selected data set, or on all of them; with one model, size and threshold throughout."""
    if isinstance(study, Assessment):
        return _on_scores(study, selection)
    asked, selection = selection, settle(study, TOPICS["summary"], selection)
    if selection.dataset is None:
        plan = study.plan
        counts = {"data set": len(plan.datasets), "learner": len(plan.learners), "fit": len(study.fits())}
        extent = " · ".join(counted(n, noun) for noun, n in counts.items())
        return Document(study.path.stem, extent, list(_on_several(study, selection)))
    about = study.descriptions[selection.dataset]
    work = "Development and validation" if trains(study) else "Validation"
    subtitle = f"{work} of {selection.learner} · Data: {selection.dataset} · PET Lab {study.version}"
    sections = [each for each in _on_one(study, selection.dataset, selection, _choices(study, asked)) if each.blocks]
    return Document(f"The probability of {about.schema.event}", subtitle, sections)


def _choices(source: Source, asked: Selection) -> str:
    """How the model and the threshold came to be the ones reported."""
    model = "The model reported had the best Brier score in the internal validation, which flatters it a little there."
    if isinstance(source, Assessment):
        model = "The model reported did best on these rows, which flatters it a little."
    elif source.internal(asked.dataset or source.plan.datasets[0]) is None:
        model = "The model reported is the first that the authors listed. The test table had no say in that."
    if asked.learner is not None:
        model = "The authors chose which model to report."
    threshold = "No threshold was set, so it is the base rate of the first table, rounded."
    threshold = "The authors set the threshold." if asked.threshold is not None or asked.costs else threshold
    return (
        f"{model} {threshold}"
        if len(source.models if isinstance(source, Assessment) else source.plan.learners) > 1
        else threshold
    )


def _on_scores(part: Assessment, asked: Selection) -> Document:
    """Of columns of scores, where nothing was trained."""
    selection, data = part.settle(asked), part.table()
    topic = cache(lambda name: show(part, name, selection)[1])
    choices = _choices(part, asked)
    if selection.threshold is None:
        choices = "No cut-off was set, so it is the cheapest on these rows, which flatters it."
    how = scores_methods(part, selection) | {"Choices": choices}
    made_elsewhere = Paragraph(f"{selection.learner} was made elsewhere. Its authors' description of it belongs here.")
    sections = [
        Section("The answer", _paragraphs(topic("summary"), without=(NEXT,))),
        Section(
            "Data",
            [TableBlock(flow_of_rows(None, data), "The flow of rows"), *_characteristics(data, by_outcome(data))],
        ),
        Section("Methods", [Paragraph(text, lead) for lead, text in how.items()]),
        *_results(topic, selection, [made_elsewhere]),
        Section("Subgroups in numbers", _table(topic("subgroups"), "With 95% intervals."), in_appendix=True),
        Section("Repeating the validation", [] if part.trained else [Code(validating_command(data))], in_appendix=True),
    ]
    subtitle = f"Validation of {selection.learner} · Data: {data.name} · PET Lab {VERSION}"
    return Document(f"The probability of {data.schema.event}", subtitle, [each for each in sections if each.blocks])


def _results(topic: Callable[[str], Exhibit], selection: Selection, model: list[Block]) -> Iterator[Section]:
    table, figures, threshold = topic("validation"), topic("four-figures"), topic("threshold")
    figures = figures if figures.chart else topic("roc")  # all that a marker has
    blocks = [*_paragraphs(table, without=("Ranking", "Accuracy", "Calibration")), *_table(table)]
    if table.detail:
        blocks.append(TableBlock(table.detail, f"Paired differences from {selection.learner}, with 95% intervals"))
    yield Section("Performance", [*blocks, *_figure(figures)])
    blocks = [*_paragraphs(threshold), *_table(threshold, "With 95% intervals.")]
    if threshold.detail:
        blocks.append(TableBlock(threshold.detail, f"The rows that {selection.learner} flags there, by outcome"))
    yield Section("Acting at a threshold", blocks)
    subgroups = topic("subgroups")
    yield Section("Subgroups", [*_paragraphs(subgroups), *_figure(subgroups)] if subgroups.chart else [])
    yield Section("The model", model)
    items = TableBlock(open_items(), "Items of TRIPOD+AI (Collins et al., BMJ 2024) that no software can fill")
    yield Section("Left for the authors", [items])


def _on_one(study: Study, dataset: str, selection: Selection, choices: str) -> Iterator[Section]:
    topic = cache(lambda name: show(study, name, selection)[1])
    yield Section("The answer", _paragraphs(topic("summary"), without=(NEXT,)))
    yield Section("Data", _data(study, dataset))
    how = methods(study, selection) | {"Choices": choices}
    yield Section("Methods", [Paragraph(text, lead) for lead, text in how.items()])
    yield from _results(topic, selection, _model(study, dataset, selection.learner))

    curve = topic("forecast")
    appendix = {
        "Would more rows help?": [*_paragraphs(curve), *_figure(curve)] if curve.chart else [],
        "Subgroups in numbers": _table(topic("subgroups"), "With 95% intervals."),
        "Every model on every metric": _table(topic("results")),
        "The other learners": _other_learners(study, selection.learner),
        "The source of the data": _source_notes(study, dataset),
        "Repeating the study": _repeating(study),
    }
    yield from (Section(heading, blocks, in_appendix=True) for heading, blocks in appendix.items())


def _on_several(study: Study, selection: Selection) -> Iterator[Section]:
    answer = show(study, "summary", selection)[1]
    yield Section("The answer", [*_paragraphs(answer), *_figure(answer)])
    for name in ("curves", "results", "comparison"):
        exhibit = show(study, name, selection)[1]
        yield Section(TOPICS[name].question, [*_paragraphs(exhibit), *(_figure(exhibit) or _table(exhibit))])
    if (paper := show(study, "scoreboard", selection)[1]).table:
        claims = [TableBlock(paper.detail, f"Beside the figures of {PAPER}")] if paper.detail else []
        yield Section(TOPICS["scoreboard"].label, [*_paragraphs(paper), *_table(paper), *claims])
    yield Section(
        "Methods", [*(Paragraph(text, lead) for lead, text in methods(study, selection).items()), *_repeating(study)]
    )
    for name, about in study.descriptions.items():
        size = f"{counted(about.n_rows, 'row')} and {counted(len(about.schema.features), 'feature')}"
        facts = Paragraph(f"{size}, with {about.schema.event} in {about.n_positive / about.n_rows:.1%} of the rows.")
        results = show(study, "results", replace(selection, dataset=name))[1]
        yield Section(
            name,
            [facts, *map(Paragraph, findings(study, name)), *_source_notes(study, name), *_table(results, _MARKS)],
            in_appendix=True,
        )


def _paragraphs(exhibit: Exhibit, without: tuple[str, ...] = ()) -> list[Block]:
    leads = exhibit.leads or [""] * len(exhibit.answer)
    return [Paragraph(text, lead) for lead, text in zip(leads, exhibit.answer, strict=True) if lead not in without]


def _figure(exhibit: Exhibit) -> list[Block]:
    return [Figure(replace(exhibit, title=""), f"{exhibit.title}. {exhibit.caption}")] if exhibit.chart else []


def _table(exhibit: Exhibit, note: str | None = None) -> list[Block]:
    return [TableBlock(exhibit.table, exhibit.title, note or exhibit.caption)] if exhibit.table else []


def _data(study: Study, dataset: str) -> list[Block]:
    data, plan = study.dataset(dataset), study.plan
    table = by_outcome(data)
    if trains(study) and plan.design.evidence == "rows":
        split = study.split(dataset, 100.0)
        parts = data.take(split.train), study.tested(dataset).take(split.test)
        values, labels = np.vstack([part.values for part in parts]), np.hstack([part.labels for part in parts])
        both = Dataset(dataset, data.schema, values, labels, np.arange(len(labels)))
        is_test = np.arange(len(both)) >= len(split.train)
        table = characteristics(both, {"Development": ~is_test, "Evaluation": is_test})
    return [TableBlock(flow_of_rows(study, data), "The flow of rows"), *_characteristics(data, table)]


def _characteristics(data: Dataset, table: Table) -> list[Block]:
    note = "Numbers are medians with quartiles; the rest are counts of rows."
    if n_more := len(data.features[MOST_FEATURES:]):
        note += f" {counted(n_more, 'more predictor')} are not shown."
    return [TableBlock(table, "Characteristics of the rows", note)] if len(table.frame) > 1 else []


def _model(study: Study, dataset: str, learner: str | None) -> list[Block]:
    if learner is None or study.learners[learner].is_score:
        return [Paragraph(f"{learner} was made elsewhere. Its authors' description of it belongs here.")]
    stored = study.learners[learner]
    if stored.variant is None:
        return [Paragraph(f"{learner} is a classifier that was passed from Python: {stored.definition}.")]
    spec = stored.variant.spec
    return [
        Paragraph(_description(stored.variant)),
        *(_explanations(study, dataset, stored.variant) if stored.runs_by_name and spec.source == "built-in" else []),
        Paragraph("This trains it on every row of the table, and saves it as a file that scores new rows:"),
        Code(training_command(study, dataset, stored.variant.name)),
    ]


def _other_learners(study: Study, chosen: str | None) -> list[Block]:
    variants = [study.learners[name].variant for name in study.plan.learners if name != chosen]
    return [Paragraph(_description(variant), minor=True) for variant in variants if variant]


def _description(variant: Variant) -> str:
    in_use = {name: value for name, value in variant.settings.items() if value != "none"}
    settings = [f"{name} = {format_cell(value) or 'automatic'}" for name, value in in_use.items()]
    text = LEARNER_METHODS.get(variant.spec.name, f"{variant.name}: {variant.spec.description}")
    return f"{text} Its settings are {listing(settings, 99)}." if settings else text


def _explanations(study: Study, dataset: str, variant: Variant) -> list[Block]:
    blocks: list[Block] = []
    most_rows = _MOST_RULES if Ability.SINGLE_TREE in variant.spec.abilities else _MOST_TERMS
    if has_formula(variant) and (whole := formula(final_model(study, dataset, variant.name), most_rows)):
        whole = replace(whole, title=f"{whole.title} of {variant.name}, trained on every row of {dataset}")
        blocks += [*_paragraphs(whole), *_table(whole)]
    if importance := held_out_importance(study, dataset, variant.name):
        matters = what_matters(study.descriptions[dataset].schema, importance)
        blocks += [*_paragraphs(matters), *_figure(matters)]
    return [*blocks, Paragraph(NOT_CAUSES)] if blocks else []


def _source_notes(study: Study, dataset: str) -> list[Block]:
    """A bundled set's credit and caveats. The notes on a user's table quote its cells, so they stay out."""
    origin = study.descriptions[dataset].origin
    return [Paragraph(text, minor=True) for text in (origin.credit, *origin.notes) if origin.credit]


def _repeating(study: Study) -> list[Block]:
    blocks: list[Block] = [
        Paragraph("This repeats the study, with any data files of your own in the working folder:"),
        Code("\n".join(commands(study))),
    ]
    learners = [study.learners[name] for name in study.plan.learners]
    if outside := [learner.name for learner in learners if not (learner.runs_by_name or learner.is_score)]:
        blocks.append(
            Paragraph(f"It leaves out {listing(outside, 99)}, which the command line cannot run.", minor=True)
        )
    return blocks
