"""A report's methods, in a journal's words. Each paragraph is one function."""

import numpy as np

from petcore.analysis.evidence import Splits
from petcore.analysis.sample_size import rows_to_develop
from petcore.data.weights import follow_up_of, is_weighted
from petcore.designs.by_site import BySite
from petcore.designs.by_time import ByTime
from petcore.designs.folds import Folds
from petcore.designs.random_split import RandomSplit
from petcore.report import classes
from petcore.report.account import Account, Validation
from petcore.report.cells import format_cell, percent
from petcore.report.document import Block, Paragraph, sentences
from petcore.study.records import StoredLearner
from petcore.study.storage.reader import Study
from petcore.version import VERSION
from petcore.words import counted, listing

_INTERVALS = {
    "splits": "the variance of each estimate counted every observation once, and was increased for the reuse of "
    "observations in training and for the variation between fits. Paired differences used the corrected resampled t "
    "interval (Nadeau and Bengio, 2003)",
    "rows": "intervals were conditional on the fitted models: DeLong's for the AUC, t intervals for the Brier score "
    "and log loss, Wald intervals for the calibration slope and intercept, and Wilson's for proportions. Differences "
    "were paired by observation",
    "sites": "the predictions for all held-out clusters were pooled, with intervals from a jackknife over clusters",
}
# What a reviewer needs to know of the learners that are likeliest to be chosen.
LEARNER_METHODS = {
    "PETBlend": "PETBlend is a stack of four models: a forest of 32 to 100 probability estimation trees, "
    "gradient-boosted trees whose number and features are found by cross-validation, a ridge logistic regression, and "
    "a neural network with one hidden layer. Their log odds are weighted by a penalised logistic regression on their "
    "out-of-bag and out-of-fold predictions, and passed through a smooth monotone link fitted to the same predictions.",
    "PETForest": "PETForest is a forest of probability estimation trees, grown by gain ratio on bootstrap samples, and "
    "recalibrated on its out-of-bag predictions together with a ridge logistic regression.",
    "PETBoost": "PETBoost is a set of gradient-boosted trees with a logistic loss, whose number and features are found "
    "by cross-validation within the training data.",
    "ShrunkTree": "ShrunkTree is one unpruned C4.5 tree with hierarchical shrinkage (Agarwal et al., 2022), which "
    "draws each node's estimate towards those of its ancestors.",
}
_PENALTIES = {
    "auto": "Its ridge penalty weakens beyond five events per parameter, and is stronger for rare categories.",
    "cv": "The strength of its ridge penalty is chosen by five-fold cross-validation within the training data, and "
    "rare categories are penalised further.",
    "none": "It is fitted by maximum likelihood, without a penalty.",
}


def methods(account: Account) -> list[Block]:
    texts = {"Data": _data(account), "Outcome": _outcome(account), "Weighting": _weighting(account)}
    if account.study:
        texts |= {"Predictors": _predictors(account), "Sample size": _sample_size(account)}
    texts["Models"] = _models(account)
    texts |= {each.name: _design(account, each, each.view) for each in account.validations if each.view}
    texts |= {"Performance measures": _measures(account), "Statistical analysis": _analysis(account)}
    return [Paragraph(text, lead) for lead, text in texts.items() if text]


def _data(account: Account) -> str:
    data, recipe = account.data, account.data.schema.recipe
    n_groups = 0 if data.groups is None else len(np.unique(data.groups))
    return sentences(
        [
            data.origin.credit,
            recipe.where and f"Observations were eligible if {' and '.join(recipe.where)}.",
            n_groups and f"They formed {n_groups:,} clusters with the same {recipe.group or 'predictor values'}.",
            n_groups and account.study and "No cluster was divided between training and evaluation.",
        ]
    )


def _outcome(account: Account) -> str:
    schema = account.data.schema
    if schema.classes:
        return f"The outcome, {schema.target}, had {len(schema.classes)} classes: {listing(schema.classes, 99)}."
    rule = f"{schema.target} was {listing(schema.outcome.positives, 20, 'or')}"
    derived, by_horizon = dict(schema.recipe.derived), schema.outcome.by_horizon
    if by_horizon:
        time, rivals = by_horizon.follow_up, " or ".join(by_horizon.competing)
        return sentences(
            [
                f"The outcome was {schema.event}.",
                f"An observation counted as an event if {rule} and {time} was at most {by_horizon.horizon:,.10g}.",
                rivals and f"Where {schema.target} was {rivals} by then, this competing event counted as no event.",
                "Any other observation whose follow-up ended by then was censored.",
                *(f"The variable {n} was defined as {derived[n]}." for n in (schema.target, time) if n in derived),
            ]
        )
    return sentences(
        [
            f"The outcome was binary{f' ({schema.event})' if schema.names.event else ''}.",
            f"An observation counted as an event if {rule}.",
            schema.target in derived and f"That variable was defined as {derived[schema.target]}.",
        ]
    )


def _weighting(account: Account) -> str:
    recipe, tables = account.data.schema.recipe, account.tables
    follow_ups = {name.lower(): found for name, table in tables.items() if (found := follow_up_of(table))}
    sampled = [name.lower() for name, table in tables.items() if table.weights is not None]
    sets = "each training set, and in each evaluation set, site and subgroup" if account.study else "each subgroup"
    is_stratified = any(each.depends_on for each in follow_ups.values())
    how = f"to a prevalence of {percent(recipe.prevalence)}" if recipe.prevalence else f"by {recipe.weights}"
    return sentences(
        [
            bool(follow_ups)
            and "Censored observations were allowed for by weighting the others by their inverse probability of "
            f"remaining uncensored. This came from the reverse Kaplan–Meier curve, estimated separately in {sets}. "
            f"Censoring was assumed to be unrelated to risk{', within any strata' if is_stratified else ''}.",
            *(
                f"In the {name} data it depended on {listing(each.depends_on, 99)}, and was stratified accordingly."
                for name, each in follow_ups.items()
                if each.depends_on
            ),
            sampled and f"The {listing(sampled, 99)} data were weighted {how}, ignoring any strata of the sample.",
            any(map(is_weighted, tables.values()))
            and "All models and performance measures used the weights; the characteristics are unweighted.",
        ]
    )


def _predictors(account: Account) -> str:
    data, titles = account.data, {feature.name: feature.title for feature in account.data.features}
    derived = [f"{titles[name]} was derived as {how}." for name, how in data.schema.recipe.derived if name in titles]
    roles = [
        f"{name} ({role.replace('person', 'identifier')})"
        for name, role in data.schema.recipe.roles.items()
        if name not in titles
    ]
    roles = [each for each in roles if not each.endswith(("(outcome)", "(feature)", "(set aside)", "(score)"))]
    matched = [
        f"For {name.lower()}, variables were harmonised as follows: {'; '.join(matches)}."
        for name, table in account.tables.items()
        if (matches := table.origin.choices.get("match"))
    ]
    gaps = {
        name: (np.isnan(table.values) & [each.name not in table.origin.without for each in table.features]).any(axis=1)
        for name, table in account.tables.items()
    }
    shares = [f"{percent(rows.mean())} of the {name.lower()} data" for name, rows in gaps.items() if rows.any()]
    return sentences(
        [
            f"Every model was given {counted(len(titles), 'candidate predictor')}: {listing(titles.values(), 60)}.",
            *derived,
            roles and f"These variables had another role: {listing(roles, 20)}.",
            *matched,
            f"At least one predictor was missing in {listing(shares, 99)}. These observations were retained, and each "
            "model handled missing values itself, without prior imputation."
            if shares
            else "No available predictor had missing values.",
        ]
    )


def _sample_size(account: Account) -> str:
    if account.data.schema.classes or (needed := rows_to_develop(account.data)) is None:
        return ""
    fewest, most = (f"{float(f'{rows:.2g}'):,.0f}" for rows in (needed.fewest, needed.most))
    return (
        f"By the criteria of Riley et al. (2020), a regression model with {counted(needed.n_parameters, 'parameter')} "
        f"requires {f'at least {fewest}' if np.isinf(needed.most) else f'about {fewest} to {most}'} independent "
        f"observations, for a Nagelkerke R² of {needed.r_squared[0]:.2f} to {needed.r_squared[1]:.2f} (its 95% "
        f"confidence interval in these data); {needed.n_independent:,} were available."
    )


def _models(account: Account) -> str:
    study, model, asked = account.study, account.model, account.asked
    names = dict.fromkeys(name for each in account.validations for name in each.part.styles)
    trained = [name for name in names if study and not study.file.learners[name].is_score]
    given = [name for name in names if name not in trained]
    choice = f"{model} is reported because it performed best in these data, so its performance is somewhat optimistic."
    if asked.learner == model:
        choice = f"The authors chose to report {model}."
    elif study and (internal := study.internal(account.data.name)):
        where = next(
            (each.name.lower() for each in account.validations if each.view is internal), "internal validation"
        )
        choice = f"{model} was selected for the lowest Brier score in {where}, which is therefore slightly optimistic."
        choice += " The external data played no part in the selection." if len(account.tables) > 1 else ""
    elif study:
        choice = f"{model} is reported because it was listed first. The external data played no part in the selection."
    return sentences(
        [
            trained and f"We fitted {listing(trained, 999)}. All fitting and tuning used the training data only.",
            account.data.schema.classes
            and "Each learner was fitted to each class against the rest, and an observation's probabilities were then "
            "normalised to sum to 1.",
            given and f"The existing predictions of {listing(given, 999)} were evaluated as given, without refitting.",
            len(names) > 1 and choice,
        ]
    )


def description(learner: StoredLearner) -> str:
    if (variant := learner.variant) is None:
        return f"{learner.name} was " + ("developed elsewhere." if learner.is_score else f"{learner.definition}.")
    in_use = {name: value for name, value in variant.settings.items() if value not in ("none", None)}
    text = LEARNER_METHODS.get(variant.spec.name, f"{variant.name}: {variant.spec.description}")
    if variant.spec.name == "LogisticRegression":
        text = _regression(in_use.pop("knots", None), in_use.pop("penalty", "none"))
    if variant.spec.name == "PETBoost":
        text += f" It grows at most {in_use.pop('trees'):,} trees."
    if leaves := in_use.pop("leaves", None):
        text += f" It is cut back to the subtree of at most {leaves} leaves with the least training Brier score."
    settings = [f"{name} = {format_cell(value)}" for name, value in in_use.items()]
    return f"{text} Its settings were {listing(settings, 99)}." if settings else text


def _regression(knots: object, penalty: object) -> str:
    shape = "a linear term for each numeric predictor"
    if knots:
        shape = (
            f"a restricted cubic spline with up to {knots} knots at Harrell's quantiles for each numeric predictor "
            "(a linear term where it has few distinct values)"
        )
    return (
        f"LogisticRegression has {shape} and an indicator for each category, and no interactions but those derived as "
        f"predictors. {_PENALTIES[str(penalty)]} A missing value is replaced by the training mean, with an indicator "
        "of missingness."
    )


def _design(account: Account, validation: Validation, view: Study) -> str:
    design, size, evidence = view.plan.design, validation.train_percent, validation.part.evidence.underlying
    n_repeats = len(evidence.repeats(account.model))
    repeats = n_repeats > 1 and f"Estimates are means over {n_repeats} fits with different random seeds."
    match design:
        case RandomSplit():
            rest = "the remainder" if design.test_percent is None else f"another {design.test_percent:g}%"
            text = f"In {counted(n_repeats, 'random split')} stratified by outcome, models were fitted to {size:g}% of "
            text, repeats, size = f"{text}the development data and evaluated in {rest}.", False, 100
        case Folds():
            text = f"We used {design.k}-fold cross-validation of the development data, stratified by outcome"
            text, repeats = text + (f", with {n_repeats} repeats." if n_repeats > 1 else "."), False
        case BySite():
            text = f"Each of the {design.n_sites:,} clusters defined by {design.column} was held out in turn"
            text += f", in {design.n_folds} folds of whole clusters" * (design.n_folds < design.n_sites)
            text += ", and evaluated with models fitted to the others."
        case ByTime():
            text = f"Models were fitted to the observations with {design.column} before "
            text += f"{design.start(view.dataset(account.data.name))}, and evaluated in the later ones."
        case _:
            which = f" ({design.test_table})" if len(account.tables) > 2 else ""
            text = f"Models fitted to the development data were applied, unchanged, to a separate data set{which}."
    pooling = isinstance(evidence, Splits) and (
        "Folds were too small to be evaluated singly, and were pooled."
        if evidence.pools_folds(account.model)
        else "The AUC, Brier score, log loss and calibration slope are means over the held-out sets; other measures "
        "pool them."
    )
    column = design.splits_by and f"In this analysis {design.splits_by[0]} was not a predictor."
    part = size < 100 and f"Each fit used {size:g}% of the observations available for training."
    return sentences([text, column, part, repeats, pooling])


def _measures(account: Account) -> str:
    if account.data.schema.classes:
        return classes.METHODS
    text = "Discrimination was measured by the area under the receiver operating characteristic curve (AUC)."
    if account.is_marker:
        return f"{text} {account.model} is not a probability, so its calibration was not assessed."
    threshold = "was not prespecified, and is the rounded event proportion" + " of the development data" * bool(
        account.study
    )
    if account.asked.threshold is not None:
        threshold = "was set by the authors"
    elif costs := account.asked.costs:
        threshold = f"follows from costs of {costs[0]:g} for a false positive and {costs[1]:g} for a false negative"
    return (
        f"{text} Overall accuracy was measured by the Brier score and log loss. Calibration was assessed by its slope "
        "and intercept, the ratio of observed to expected events (O/E), and a curve fitted by logistic regression on a "
        "spline of the predicted log odds. The integrated calibration index (ICI), the mean distance of that curve "
        "from the diagonal, has an interval by simulation. Net benefit was compared with acting on all observations "
        f"and on none. The risk threshold of {percent(account.selection.threshold or 0)} {threshold}."
    )


def _analysis(account: Account) -> str:
    kinds: dict[str, list[str]] = {}
    for each in account.validations:
        kinds.setdefault(each.part.kind, []).append(each.name.lower())
    tested = [each.part.table() for each in account.validations]
    return sentences(
        [
            "Confidence intervals (CI) are two-sided at 95%.",
            *(f"In {listing(names, 99)}, {_INTERVALS[kind]}." for kind, names in kinds.items()),
            any(table.groups is not None for table in tested)
            and "Where observations were clustered, intervals were widened by a jackknife over whole clusters.",
            any(map(is_weighted, tested))
            and "For weighted observations, the variances behind these intervals came from influence functions"
            + (", including that of the censoring curve." if account.data.follow_up is not None else "."),
            any(table.with_role("subgroup") or table.with_role("site") for table in tested)
            and "Subgroups were compared by Cochran's Q. Any pooled estimates and prediction intervals come from a "
            "random-effects model with the Paule–Mandel estimator.",
            "Differences are called clear if significant at 5% after Holm's adjustment.",
            f"Analyses used PET Lab {VERSION}" + (f", with seed {account.study.plan.seed}." if account.study else "."),
        ]
    )


def comparison_methods(study: Study) -> list[Block]:
    """Of one design, across several data sets."""
    plan = study.plan
    design = (
        f"With PET Lab {study.version}, we trained {listing(plan.learners, 999)} on "
        f"{listing([f'{size:g}%' for size in plan.train_percents], 99)} of the rows available for training, and tested "
        f"on {plan.design.tested_on}, in {counted(plan.repeats, 'repeat')} (seed {plan.seed}). Training sets were "
        "stratified by outcome and nested, and all learners shared them."
    )
    analysis = (
        "Cross entropy is in bits; calibration, refinement and resolution use ⌈log₂ N⌉ + 1 bins of equal width for "
        "N test rows. Across data sets, learners were compared by Friedman's test and then Wilcoxon signed-rank "
        "tests on all pairs; on one, by paired t-tests with the corrected variance of Nadeau and Bengio (2003). "
        "Tests were two-sided at 5%, with Holm's adjustment."
    )
    return [Paragraph(design, "Design"), Paragraph(analysis, "Statistical analysis")]
