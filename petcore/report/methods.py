"""A report's account of how the study was made: the flow of rows, the methods, and what repeats it."""

from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from petcore.analysis.evidence import Splits
from petcore.data.dataset import Dataset
from petcore.files import command_line
from petcore.importing.choices import as_flags
from petcore.importing.reading import NOT_KNOWN
from petcore.report.exhibit import Selection, Table
from petcore.report.topics.assessment import Assessment
from petcore.report.topics.scope import assess, trains
from petcore.report.words import counted, listing
from petcore.study.percents import spell_percents
from petcore.study.storage.reader import Study
from petcore.version import VERSION

_INTERVALS = {
    "splits": "The calibration curve and intercept, observed / expected, the precision-recall area and the shares at a "
    "threshold were taken over all held-out predictions together. {averaged} Intervals have the variance of the tested "
    "rows, each counted once, widened for their use in training and for the spread between fits. Paired differences "
    "have t intervals with the corrected variance of Nadeau and Bengio (2003).",
    "rows": "Intervals refer to these models on more rows like the test rows: DeLong's for the AUC, t intervals of "
    "the per-row losses for the Brier score and log loss, Wald's for the calibration slope and intercept, and "
    "Wilson's for shares. Differences were paired by row.",
    "sites": "Measures were taken over the held-out rows of all sites, with jackknife intervals that treat each site "
    "as one cluster.",
}
_GROUPED_ROWS = (
    "Intervals refer to these models on more groups like the test rows'. They come from a jackknife over whole groups, "
    "as do those of paired differences."
)
# What a reviewer needs to know of the learners that are likeliest to be chosen.
LEARNER_METHODS = {
    "PETBlend": "PETBlend is a stack of four models: a forest of 32 to 100 probability estimation trees, "
    "gradient-boosted trees whose number and features are found by cross-validation, a ridge logistic regression, and "
    "a neural network with one hidden layer. Their log odds are weighted by a penalised logistic regression on their "
    "out-of-bag and out-of-fold predictions. Nothing was tuned by hand.",
    "PETForest": "PETForest is a forest of probability estimation trees, grown by gain ratio on bootstrap samples, and "
    "recalibrated on its out-of-bag predictions together with a ridge logistic regression.",
    "PETBoost": "PETBoost is a set of gradient-boosted trees with a logistic loss, whose number and features are found "
    "by cross-validation within the training rows.",
    "ShrunkTree": "ShrunkTree is one unpruned C4.5 tree with hierarchical shrinkage (Agarwal et al., 2022), which "
    "draws each node's estimate towards those of its ancestors.",
    "LogisticRegression": "LogisticRegression has a term for each number and category, under a ridge penalty that "
    "does not depend on a column's coding, and fades beyond five events for each parameter. A missing value gets the "
    "training mean and an indicator. Indicators and categories that rest on few rows are penalised more.",
}
# TRIPOD+AI (Collins et al., BMJ 2024), by the numbers of its checklist.
_OPEN_ITEMS = {
    "1 to 4": "The title, abstract, background, intended use and objectives.",
    "5, 6": "Where the data came from, its dates, the setting, who was eligible, and any treatment received.",
    "7": "Any preparation and quality checks before the table was read.",
    "8, 9": "How and when the outcome and each predictor were measured, by whom, and whether blind to each other.",
    "10": "How the size of the study was arrived at. The appendix has figures for this.",
    "14": "How fairness was addressed. Results by subgroup, where some were named, are above.",
    "15": "Why the threshold suits the decision.",
    "16": "How the setting, eligibility and measurements of the test rows differ from those of the training rows.",
    "17 to 19": "Ethical approval, funding, conflicts of interest, protocol, registration, sharing of data and code, "
    "and the involvement of patients and the public.",
    "24": "Any updating of the model.",
    "25 to 27": "The interpretation, the limitations, and how the model would be used in practice.",
}


def open_items() -> Table:
    frame = pd.DataFrame(_OPEN_ITEMS.items(), columns=["items", "what"])
    return Table(frame, {"what": "What the authors must write"})


def flow_of_rows(study: Study | None, data: Dataset) -> Table:
    """From the rows of each file to those that were trained and tested on, at the largest size."""
    tested = data if study is None else study.tested(data.name)
    steps: list[tuple[str, int, int | None]] = []

    def step(name: str, labels: np.ndarray) -> None:
        steps.append((name, len(labels), int(labels.sum())))

    for name, table in {
        PureWindowsPath(data.origin.source).name or data.name: data,
        **({} if tested is data else {tested.name: tested}),
    }.items():
        n_read = table.origin.n_read[0] if table.origin.n_read else int(table.row_numbers.max())
        reasons = table.origin.left_out or {NOT_KNOWN: n_read - len(table)}  # earlier releases had no other reason
        if n_read > len(table):
            steps += [(f"In {name}", n_read, None), *((f"Left out. {why}", n, None) for why, n in reasons.items())]
        step("Kept" if n_read > len(table) else f"In {name}", table.labels)
    if study is not None and trains(study):
        plan = study.plan
        split = study.split(data.name, plan.train_percents[-1])
        which = "" if plan.design.evidence == "rows" else ", in the first split"
        step(f"Trained on{which}", data.labels[split.train])
        step(f"Tested on{which}", tested.labels[split.test])
        if len(unused := np.delete(data.labels, np.append(split.train, split.test) if tested is data else split.train)):
            step(f"Not used{which}", unused)
    cells = [(name, f"{rows:,}", "" if hits is None else f"{hits:,}") for name, rows, hits in steps]
    return Table(pd.DataFrame(cells, columns=["step", "rows", "positives"]), {"positives": data.schema.event})


def methods(study: Study, selection: Selection) -> dict[str, str]:
    """Paragraphs by their leads. Without a data set they are about the comparison across all of them."""
    plan, dataset = study.plan, selection.dataset
    trained = [name for name in plan.learners if not study.learners[name].is_score]
    scores = [name for name in plan.learners if name not in trained]
    design = []
    if trained:
        design.append(
            f"With PET Lab {study.version}, we trained {listing(trained, 999)} on "
            f"{listing([f'{size:g}%' for size in plan.train_percents], 99)} of the rows available for training, and "
            f"tested on {plan.design.tested_on}, in {counted(plan.repeats, 'repeat')} (seed {plan.seed}). "
            "Training sets "
            "were stratified by outcome and nested, and all learners shared them. Whatever a learner fits or tunes saw "
            "its training rows only."
        )
    if scores:
        design.append(f"The probabilities in {listing(scores, 999)} were judged as given, and were not learned from.")
    if dataset is None:
        analysis = (
            "Cross entropy is in bits; calibration, refinement and resolution use ⌈log₂ N⌉ + 1 bins of equal width for "
            "N test rows. Across data sets, learners were compared by Friedman's test and then Wilcoxon signed-rank "
            "tests on all pairs; on one, by paired t-tests with the corrected variance of Nadeau and Bengio (2003). "
            "Tests were two-sided at 5%, with Holm's adjustment."
        )
        return {"Design": " ".join(design), "Analysis": analysis}
    data = study.dataset(dataset)
    design.append(plan.design.describe(data))
    if data.groups is not None:
        group = data.origin.choices.get("group")
        design.append(
            f"Rows with the same {group or 'values'} stayed together, in {len(np.unique(data.groups)):,} groups."
        )
    paragraphs = {"Outcome": f"The models estimate the probability of {data.schema.event}."}
    if trained:
        paragraphs["Predictors"] = (
            f"All {len(data.features):,} were offered to every learner: {listing([f.name for f in data.features], 60)}."
            + (" Rows with missing predictors were kept." if np.isnan(data.values).any() else " None was missing.")
        )
    return paragraphs | {"Design": " ".join(design).strip(), "Analysis": _analysis(assess(study, selection), selection)}


def scores_methods(part: Assessment, selection: Selection) -> dict[str, str]:
    return {
        "Outcome": f"The outcome was {part.schema.event}.",
        "Design": f"With PET Lab {VERSION}, we judged {listing(part.styles, 999)} as given, on all the rows.",
        "Analysis": _analysis(part, selection),
    }


def _analysis(part: Assessment, selection: Selection) -> str:
    data, evidence, model, text = part.table(), part.evidence, part.focus(selection), _INTERVALS[part.kind]
    if isinstance(evidence, Splits):
        averaged = "The calibration slope and the other measures are means over the test sets."
        if evidence.pools_folds(model):
            averaged = "The folds were too small to be measured alone, so the other measures pool each repeat's folds."
        text = text.format(averaged=averaged)
        text += "" if data.groups is None else " A jackknife over whole groups widened the intervals."
    elif part.kind == "rows":
        text = text if data.groups is None else _GROUPED_ROWS
        if evidence.repeats(model)[1:]:
            text += " Each figure is the mean over the repeats' fits, so the final model's own may differ slightly."
    if data.with_role("subgroup") or data.with_role("site"):
        text += (
            " Subgroups were compared by Cochran's Q. Three or more were pooled by random effects (Paule and Mandel's "
            "variance), with a prediction interval for a new one."
        )
    return (
        f"{text} Intervals are two-sided at 95%. The calibration curve is a logistic regression on a spline of the log "
        "odds. Calibration was judged by its mean distance from the diagonal (the integrated calibration index, ICI), "
        "with an interval by simulation. Comparisons with the best model, and between subgroups, have Holm's "
        "adjustment."
    )


def validating_command(data: Dataset) -> str:
    roles = {f"{role}s": ",".join(data.with_role(role)) for role in ("score", "subgroup") if data.with_role(role)}
    flags = [*as_flags(data.origin.choices), *as_flags(roles), "--out", "repeated"]
    return command_line(["petcore", "validate", as_argument(data.origin.source or data.name), *flags])


def commands(study: Study) -> list[str]:
    """What repeats the study: a command for each design, and for each way of reading its files."""
    lines = []
    for plan in map(study.file.plan.under, study.file.plan.designs):
        design = ["--learners", ",".join(name for name in plan.learners if study.file.learners[name].runs_by_name)]
        design += ["--train-sizes", spell_percents(plan.train_percents)]
        design += ["--class-shares", spell_percents(plan.class_shares)] if plan.class_shares else []
        design += ["--repeats", str(plan.repeats), "--seed", str(plan.seed), *plan.design.flags]
        sources: dict[tuple[str, ...], list[str]] = {}
        for name in plan.datasets:
            flags = as_flags(study.file.descriptions[name].origin.choices)
            for role in ("score", "subgroup"):
                if columns := study.file.descriptions[plan.design.test_table or name].with_role(role):
                    flags += as_flags({f"{role}s": ",".join(columns)})
            sources.setdefault(tuple(flags), []).append(as_argument(_source(study, name)))
        command, design = ("run", [*design, "--out", "repeated.petlab"])
        if not plan.design.trains:
            command, design = "validate", ["--out", "repeated"]
        lines += [command_line(["petcore", command, *data, *flags, *design]) for flags, data in sources.items()]
    return lines


def training_command(study: Study, dataset: str, learner: str) -> str:
    about = study.descriptions[dataset]
    choices, features = dict(about.origin.choices), {feature.name for feature in about.schema.features}
    if others := [each.name for each, role in about.extras if role != "subgroup" and each.name not in features]:
        choices["ignore"] = list(dict.fromkeys([*choices.get("ignore", ()), *others]))
    flags = [*as_flags(choices), "--learner", learner, "--seed", str(study.plan.seed), "--out", "model.petmodel"]
    return command_line(["petcore", "train", as_argument(_source(study, dataset)), *flags])


def _source(study: Study, dataset: str) -> str:
    """1.0.0 stored folders too, with either slash."""
    return PureWindowsPath(study.file.descriptions[dataset].origin.source).name or dataset


def as_argument(file_name: str) -> str:
    return f"./{file_name}" if file_name.startswith("-") else file_name
