"""What a report says, and in what order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from petcore.analysis.forecast import COVERAGE
from petcore.analysis.study_evidence import whole
from petcore.analysis.verdicts.advice import judge_more_rows
from petcore.data.dataset import Dataset
from petcore.data.weights import base_rate, is_weighted
from petcore.designs.by_time import ByTime
from petcore.errors import PetError
from petcore.models.model import Model
from petcore.report import classes, performance
from petcore.report.account import Account, of_scores, of_study
from petcore.report.cells import percent, with_interval
from petcore.report.characteristics import FEWEST_NAMED, MOST_FEATURES, by_outcome, characteristics, flow_of_rows
from petcore.report.document import Block, Document, Figure, Paragraph, Section, TableBlock, sentences
from petcore.report.exhibit import Exhibit, NothingToShow, Selection
from petcore.report.methods import comparison_methods, description, methods
from petcore.report.model.features import what_matters
from petcore.report.model.formula import has_formula, specification
from petcore.report.topics.assessment import Assessment, outcome_words
from petcore.report.topics.defaults import settle
from petcore.report.topics.findings import findings, own_findings
from petcore.report.topics.registry import TOPICS, show
from petcore.report.topics.scope import Source
from petcore.report.weighting import allowed_for
from petcore.report.words import PAPER
from petcore.study.final_model import final_model, held_out_importance
from petcore.study.storage.reader import Study
from petcore.words import counted

_MOST_TERMS = 100
# TRIPOD+AI (Collins et al., BMJ 2024), by the numbers of its checklist.
_OPEN_ITEMS = [
    ("Items", "To be supplied by the authors"),
    ("1 to 4", "Title, abstract, background, intended use and objectives."),
    ("5, 6", "Source and dates of the data, setting, eligibility, and any treatment received."),
    ("7", "Any preparation and quality checks before the analysis."),
    ("8, 9", "How and when the outcome and predictors were measured, by whom, and with what blinding."),
    ("10", "How the size of the study was arrived at."),
    ("14", "How fairness was addressed."),
    ("15", "The rationale for the risk threshold."),
    ("16", "Differences in setting, eligibility and measurement between development and evaluation data."),
    ("17 to 19", "Ethics, funding, conflicts of interest, protocol, registration, sharing, and public involvement."),
    ("24", "Any updating of the model."),
    ("25 to 27", "Interpretation, limitations, and use of the model in practice."),
]


def report(source: Source, selection: Selection) -> Document:
    """On the selected data set under all its designs, with one model and threshold; or else on all the data sets."""
    try:
        if isinstance(source, Assessment):
            return _on_one(of_scores(source, selection), source)
        if dataset := settle(source.holding(selection.dataset), TOPICS["summary"], selection).dataset:
            return _on_one(of_study(source, dataset, selection), source.holding(dataset))
    except NothingToShow as reason:
        raise PetError(str(reason)) from reason
    extent = f"{counted(len(source.plan.learners), 'learner')} on {counted(len(source.plan.datasets), 'data set')}"
    return Document(f"A comparison of {extent}", list(_on_several(source, selection)))


def _on_one(account: Account, source: Source) -> Document:
    study, model, has_classes = account.study, account.model, account.data.schema.classes
    simple = choice.simple if (choice := account.validations[0].part.choice).leader == model else None
    others = [each for name, each in study.learners.items() if name not in (model, simple)] if study else []
    parts: dict[str, dict[str, Iterable[Block]]] = {
        "Summary": {
            "": _summary(account),
            "Notes on the data": _notes(account, source),
        },
        "Methods": {"": methods(account)},
        "Results": {
            "Observations": _observations(account),
            "Model performance": (classes.results if has_classes else performance.performance)(account),
            "Classification": (classes.classification if has_classes else performance.at_threshold)(account),
            "Comparison of models": performance.comparison(account),
            "Subgroups": (classes if has_classes else performance).subgroups(account),
            "Model specification": _model(account, study) if study else [],
        },
        "Appendix": {
            "A simpler model": _specification(account, study, simple) if study and simple else [],
            "Learning curve": _learning_curve(account, study) if study else [],
            "Other models": [Paragraph(description(each)) for each in others if each.variant],
            "Reporting checklist": [TableBlock(_OPEN_ITEMS, "Open items of TRIPOD+AI (Collins et al., BMJ 2024)")],
        },
    }
    sections = []
    for part, inner in parts.items():
        sections.append(Section(part, list(inner.pop("", [])), 1))
        sections += [Section(heading, blocks) for heading, found in inner.items() if (blocks := list(found))]
    develops = study and not study.file.learners[model].is_score
    work = "Development and validation of a prediction model" if develops else f"Validation of {model}"
    return Document(f"{work} for {account.data.schema.subject}", sections)


def _sizes(account: Account) -> str:
    def share(table: Dataset) -> str:
        rate = percent(base_rate(table))
        return f"a risk of {rate}, allowing for {allowed_for(table.schema)}" if is_weighted(table) else rate

    return sentences(
        f"The {name.lower()} data comprised {counted(len(table), 'observation')}, with {table.target} "
        f"{classes.sizes_in_words(table)}."
        if table.schema.classes
        else f"The {name.lower()} data comprised {counted(len(table), 'observation')} with "
        f"{counted(int(table.labels.sum()), 'event')} ({share(table)})."
        for name, table in account.tables.items()
    )


def _summary(account: Account) -> Iterator[Block]:
    study = account.study
    n_done = study.n_finished if study else 0
    progress = study and n_done < study.n_fits and f"Only {n_done:,} of {study.n_fits:,} planned fits have results."
    yield Paragraph(sentences([_sizes(account), f"Results are for the model {account.model}.", progress]), "Data")
    for each in account.validations:
        headline = classes.headline if account.data.schema.classes else performance.headline
        yield Paragraph(headline(each.part, account.model), each.name)


def _notes(account: Account, source: Source) -> Iterator[Block]:
    """What bears on the results, table by table."""
    first, *tests = account.tables.items()
    notes = {first[0]: own_findings(source, account.data.name)} | {name: each.origin.findings for name, each in tests}
    for name, texts in notes.items():
        yield from (Paragraph(text, "" if place else f"{name} data") for place, text in enumerate(texts))


def _observations(account: Account) -> Iterator[Block]:
    yield Paragraph(_sizes(account))
    yield TableBlock(flow_of_rows(account.tables), "Flow of observations")
    parts = dict.fromkeys(list(account.tables)[:1], account.data)
    for each in account.validations:
        if each.view and isinstance(each.view.plan.design, ByTime):
            later = account.data.take(each.view.split(account.data.name, 100.0).test)
            parts[each.name] = later
    parts |= account.tables
    rows = characteristics(parts) if len(parts) > 1 else by_outcome(account.data)
    n_more = len(account.data.features[MOST_FEATURES:])
    note = [
        "Values are median (first to third quartile) or number (%). Rare categories are combined.",
        len(parts) > len(account.tables) and "The development data include the observations of temporal validation.",
        n_more and f"{counted(n_more, 'further predictor')} are not shown.",
    ]
    if rows[3:] or account.data.features:
        yield TableBlock(rows, "Characteristics of the observations", sentences(note))


def _specification(account: Account, study: Study, learner: str) -> Iterator[Block]:
    stored = study.file.learners[learner]
    yield Paragraph(description(stored))
    if stored.variant and stored.runs_by_name and has_formula(stored.variant):
        yield Paragraph(f"It was fitted to all {len(account.data):,} observations of the development data.")
        model = _without_rare_names(final_model(study, account.data.name, learner))
        for each in map(model.for_class, model.schema.classes) if model.schema.classes else [model]:
            # Of a tree that cannot be printed whole, only the fullest rules are worth their space.
            for exhibit in specification(each, _MOST_TERMS // 5 if each.core.leaves() > _MOST_TERMS else _MOST_TERMS):
                yield from _shown(exhibit)
    elif not stored.is_score:
        yield Paragraph(
            "The model cannot be printed as an equation. To be usable by others it should accompany the article as a "
            "file, fitted to all the development data."
        )


def _without_rare_names(model: Model) -> Model:
    features = list(model.schema.features)
    for column, counts in model.profile.counts.items():
        named = zip(features[column].categories, counts, strict=True)
        names = (name if n >= FEWEST_NAMED else f"rare category {code}" for code, (name, n) in enumerate(named, 1))
        features[column] = replace(features[column], categories=tuple(names))
    return replace(model, schema=replace(model.schema, features=tuple(features)))


def _model(account: Account, study: Study) -> Iterator[Block]:
    dataset, stored = account.data.name, study.file.learners[account.model]
    yield from _specification(account, study, account.model)
    if stored.variant is None or not stored.runs_by_name or stored.variant.spec.source != "built-in":
        return
    last = account.validations[-1]
    importance = held_out_importance(last.view or study, dataset, account.model)
    if chart := what_matters(account.data.schema, importance).chart:
        yield Paragraph(
            "The importance of a predictor is the increase in the Brier score when its values are permuted."
        )
        yield Figure(
            chart,
            f"Permutation importance of the predictors in {account.model}, in {last.name.lower()}. Lines are 95% "
            "CIs; open markers denote intervals that include 0. Correlated predictors can each appear unimportant, and "
            "importance does not imply causation.",
        )


def _learning_curve(account: Account, study: Study) -> Iterator[Block]:
    first = account.validations[0]
    if first.view is None or not first.view.plan.train_percents[1:] or study.file.learners[account.model].is_score:
        return
    more = judge_more_rows(whole(first.view).only([account.data.name], [account.model]))
    caption = f"Brier score in {first.name.lower()}, by the number of training observations."
    if more.forecast:
        gain = with_interval(more.figures["gain"], 4).replace("(", f"({COVERAGE:.0%} interval ")
        yield Paragraph(f"Twice as many training observations are forecast to lower the Brier score by {gain}.")
        caption += f" The dashed line extrapolates a power law for {account.model}."
    selection = Selection(dataset=account.data.name, learner=account.model)
    if chart := show(first.view, "forecast", selection)[1].chart:
        yield Figure(chart, caption)


def _on_several(study: Study, selection: Selection) -> Iterator[Section]:
    yield Section("Summary", list(_shown(show(study, "summary", selection)[1])), 1)
    notes = [Paragraph(text, name) for name in study.plan.datasets for text in findings(study, name)]
    yield from [Section("Notes on the data", list(notes))] if notes else []
    for view in map(study.under, study.designs):
        which = f" ({view.plan.design.name})" if study.designs[1:] else ""
        yield Section(f"Methods{which}", comparison_methods(view), 1)
        yield Section(f"Results{which}", [], 1)
        for name, heading in {"curves": "Learning curves", "results": "Scores", "comparison": "Significance"}.items():
            yield Section(heading, list(_shown(show(view, name, replace(selection, design=None))[1])))
    if (paper := show(study, "scoreboard", selection)[1]).table:
        claims = [TableBlock.of(paper.detail, f"Comparison with {PAPER}")] if paper.detail else []
        yield Section("Replication", [*_shown(replace(paper, chart=None)), *claims])
    yield Section("Appendix", [], 1)
    for name, about in study.descriptions.items():
        size = f"{counted(about.n_rows, 'observation')} and {counted(len(about.schema.features), 'predictor')}"
        outcome = f"{about.schema.event} in {percent(about.n_positive / about.n_rows)}"
        facts = (
            f"{size}, with {outcome_words(about.schema) if about.schema.classes else outcome}. {about.origin.credit}"
        )
        table = show(study, "results", replace(selection, dataset=name))[1].table
        note = "Bold marks the best score, and grey those that are clearly worse."
        yield Section(name, [Paragraph(facts.strip()), *([TableBlock.of(table, "Mean scores", note)] if table else [])])


def _shown(exhibit: Exhibit | None) -> Iterator[Block]:
    """Its words, and its chart or else its table."""
    if exhibit is not None:
        yield from map(Paragraph, exhibit.answer, exhibit.leads or [""] * len(exhibit.answer))
        if exhibit.chart:
            yield Figure(exhibit.chart, f"{exhibit.title}. {exhibit.caption}")
        elif exhibit.table:
            yield TableBlock.of(exhibit.table, exhibit.title, exhibit.caption)
