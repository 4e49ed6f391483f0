"""What a model's card says: written from a study, and read by whoever is handed the model."""

from dataclasses import replace

from petcore.data.schema import Schema
from petcore.files import command_line
from petcore.learners.variants import find_variant
from petcore.models.importance import Importance
from petcore.models.model import Model
from petcore.report.cells import percent
from petcore.report.exhibit import Exhibit, NothingToShow, Selection
from petcore.report.topics.defaults import settle
from petcore.report.topics.registry import TOPICS
from petcore.report.topics.scope import focus, scope
from petcore.report.topics.validation import performance, tested_sentence
from petcore.report.weighting import allowed_for
from petcore.report.words import EACH_CLASS
from petcore.study.storage.reader import Study
from petcore.words import counted, listing

FLAGS = "Import choices"  # the lead of a paragraph that only a user of the commands can read


def with_record(model: Model, study: Study, dataset: str, importance: Importance | None) -> Model:
    """The study's final model, with how its learner did on its card."""
    return replace(model, card=replace(model.card, record=_record(study, dataset, model.name), importance=importance))


def _record(study: Study, dataset: str, learner: str) -> dict[str, str]:
    selection = settle(study, TOPICS["validation"], Selection(dataset=dataset, learner=learner))
    try:
        part = scope(study, selection)
        focus(part, selection)
    except NothingToShow:
        return {}
    ranked = part.grid.ranked("mse")
    n_trained = part.grid.only(learners=[learner])["n_train"].ravel()
    tested = tested_sentence(part.assessment, learner)
    record = {
        "In the study": f"Trained on {counted(round(n_trained[n_trained > 0].mean()), 'row')}, it was tested on "
        f"{tested[0].lower()}{tested[1:]}",
        **performance(part.assessment, learner),
    }
    if len(ranked) > 1:
        record["In the study"] += (
            f" By the Brier score it was number {ranked.index(learner) + 1} of {len(ranked)} models."
        )
    return record


def _needed(schema: Schema) -> list[str]:
    derived = dict(schema.recipe.derived)
    return [f"{f.name} (derived as {derived[f.name]})" if f.name in derived else f.name for f in schema.features]


def _outcome(schema: Schema) -> str:
    """How it was made, unless it is simply one of the table's columns."""
    timed, derived = schema.outcome.by_horizon, dict(schema.recipe.derived)
    names = (schema.target, timed.follow_up) if timed else (schema.target,)
    made = [f"The column {name} was derived as {derived[name]}." for name in names if name in derived]
    if timed:
        within = f"within {timed.period}, by the follow-up time in the column {timed.follow_up}"
        made.insert(0, f"A row has it if {schema.target} is {schema.positive} {within}.")
    return " ".join(made)


def card(model: Model) -> Exhibit:
    about, schema, variant = model.card, model.schema, find_variant(model.name)
    decision = ""
    if model.threshold is not None:
        decision = f"It predicts {schema.event} from a probability of {percent(model.threshold)} up."
    weighted = "" if about.weighted_rate is None else f", allowing for {allowed_for(schema)}"
    untested = "Nothing is known of how well it does. Score a file that has outcomes to find out."
    outcomes = f"{schema.event} in {about.n_positive:,} ({percent(about.base_rate)}{weighted})"
    if schema.classes:
        sizes = zip(schema.classes, about.class_sizes, strict=True)
        outcomes = f"{schema.target} = {listing([f'{label} in {n_rows:,}' for label, n_rows in sizes], 40)}"
    answer = {
        "Learner": f"{model.name}. {variant.spec.description if variant else ''}".strip()
        + (" There were too few rows to recalibrate it." if model.fell_back else ""),
        "Outcome": _outcome(schema),
        "Trained on": f"{counted(about.n_rows, 'row')} of {about.source or about.dataset}, with {outcomes}. "
        f"{about.credit}".strip(),
        "Classes": EACH_CLASS if schema.classes else "",
        "Needs": f"{listing(_needed(schema), 40)}.",
        "Take care": " ".join(about.findings),
        **about.record,
        "Not tested": "" if about.record else untested,
        "Updated": " ".join(about.updates)
        + (" The figures above are from before that." if about.updates and about.record else ""),
        "Decision": decision,
        FLAGS: command_line(about.flags),
        "Made": f"On {about.day} by PET Lab {about.version}, with seed {about.seed}.",
    }
    answer = {lead: text for lead, text in answer.items() if text}
    return Exhibit(f"{model.name}: the probability of {schema.subject}", tuple(answer.values()), leads=tuple(answer))
