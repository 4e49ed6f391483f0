"""Every topic by name. It imports little, so that the window can list them before any is built."""

from dataclasses import replace
from typing import TYPE_CHECKING

from petcore.errors import unknown
from petcore.lazy import LazyFunction
from petcore.learners.spec import Ability
from petcore.report.exhibit import Control, Exhibit, NothingToShow, Selection, Topic

if TYPE_CHECKING:
    from petcore.data.schema import Schema
    from petcore.report.topics.scope import Source
    from petcore.study.storage.reader import Study


_ONE_SIZE: tuple[Control, ...] = ("dataset", "train_percent", "learner", "hidden")
_TOPICS = (
    Topic(
        name="summary",
        step="Compare",
        label="Answer",
        question="Which model should I use, how good is it, and would more rows help?",
        build=LazyFunction("petcore.report.topics.summary", "summary"),
        reads=("dataset", "train_percent", "learner"),
        for_each_dataset=True,
    ),
    Topic(
        name="forecast",
        step="Compare",
        label="Learning curve",
        question="Would more rows help?",
        build=LazyFunction("petcore.report.topics.forecast", "more_data"),
        reads=("dataset", "learner", "hidden", "metric", "target_score"),
        all_classes=True,
        one_dataset=True,
        needs_training=True,
        for_each_dataset=True,
    ),
    Topic(
        name="reliability",
        step="Compare",
        label="Reliability",
        question="When a model says 70%, does it happen 70% of the time?",
        build=LazyFunction("petcore.report.topics.reliability", "diagram"),
        reads=(*_ONE_SIZE, "binning", "bins"),
        one_dataset=True,
        for_each_dataset=True,
    ),
    Topic(
        name="results",
        step="Compare",
        label="Scores",
        question="Which model is best on each metric?",
        build=LazyFunction("petcore.report.topics.results", "results"),
        reads=("dataset", "train_percent", "hidden"),
        any_size=True,
        for_each_dataset=True,
    ),
    Topic(
        name="curves",
        step="Compare",
        label="Curves of nine metrics",
        question="How does each score change as the training set grows?",
        build=LazyFunction("petcore.report.topics.curves", "curves"),
        reads=("dataset", "learner", "hidden", "bands"),
        needs_training=True,
        for_each_dataset=True,
    ),
    Topic(
        name="comparison",
        step="Compare",
        label="Is the leader really better?",
        question="Is the leader really better than the others?",
        build=LazyFunction("petcore.report.topics.comparison", "comparison"),
        reads=("dataset", "train_percent", "hidden", "metric"),
        any_size=True,
    ),
    Topic(
        name="sweep",
        step="Compare",
        label="Sweep of a setting",
        question="Which value of a setting is enough, such as how many trees?",
        build=LazyFunction("petcore.report.topics.sweep", "sweep"),
        reads=("dataset", "train_percent", "hidden", "metric"),
        needs_training=True,
        for_each_dataset=True,
    ),
    Topic(
        name="class-share",
        step="Compare",
        label="Share of positives",
        question="Does training on another share of positives beat the natural one?",
        build=LazyFunction("petcore.report.topics.class_share", "class_share"),
        reads=("dataset", "train_percent", "learner", "metric"),
        needs_training=True,
        for_each_dataset=True,
    ),
    Topic(
        name="calibration",
        step="Compare",
        label="Calibration of every model",
        question="Are the probabilities too high or low, too extreme or timid?",
        build=LazyFunction("petcore.report.topics.calibration", "calibration"),
        reads=("dataset", "train_percent", "hidden"),
        one_dataset=True,
    ),
    Topic(
        name="decomposition",
        step="Compare",
        label="Parts of the Brier score",
        question="Is the error in the sorting of rows, or in the numbers?",
        build=LazyFunction("petcore.report.topics.calibration", "decomposition"),
        reads=("dataset", "train_percent", "hidden"),
        any_size=True,
    ),
    Topic(
        name="agreement",
        step="Compare",
        label="Agreement of the metrics",
        question="Do the metrics agree on what is better?",
        build=LazyFunction("petcore.report.topics.agreement", "agreement"),
        reads=_ONE_SIZE,
        any_size=True,
        needs_training=True,
    ),
    Topic(
        name="growth",
        step="Compare",
        label="Tree size and time",
        question="How do the trees, and the time to fit them, grow?",
        build=LazyFunction("petcore.report.topics.curves", "growth"),
        reads=("dataset", "hidden", "bands"),
        needs_training=True,
    ),
    Topic(
        name="tree",
        step="Compare",
        label="One tree",
        question="What does one tree test, and do its leaves hold on other rows?",
        build=LazyFunction("petcore.report.topics.tree", "tree"),
        reads=("dataset", "train_percent", "learner", "repeat", "node"),
        one_dataset=True,
        learner_can=Ability.SINGLE_TREE,
        needs_training=True,
    ),
    Topic(
        name="validation",
        step="Validate",
        label="Table",
        question="How good is each model, in the measures that reviewers ask for?",
        build=LazyFunction("petcore.report.topics.validation", "reviewers_table"),
        all_classes=True,
        reads=_ONE_SIZE,
        one_dataset=True,
        for_each_dataset=True,
    ),
    Topic(
        name="confusion",
        step="Validate",
        label="Confusion matrix",
        question="Which classes does a model take for which?",
        build=LazyFunction("petcore.report.topics.classes", "confusion"),
        reads=("dataset", "train_percent", "learner"),
        one_dataset=True,
        all_classes=True,
        needs_classes=True,
    ),
    Topic(
        name="four-figures",
        step="Validate",
        label="Figures",
        question="Calibration, ROC, the decision curve and the distribution of risk.",
        build=LazyFunction("petcore.report.topics.essentials", "four_figures"),
        reads=(*_ONE_SIZE, "threshold"),
        one_dataset=True,
    ),
    Topic(
        name="threshold",
        step="Validate",
        label="Threshold",
        question="What happens if I act at this probability?",
        build=LazyFunction("petcore.report.topics.threshold", "threshold"),
        reads=(*_ONE_SIZE, "threshold", "false_positive_cost", "false_negative_cost"),
        one_dataset=True,
    ),
    Topic(
        name="subgroups",
        step="Validate",
        label="Subgroups",
        question="Does the model hold in every subgroup, and at a new site?",
        build=LazyFunction("petcore.report.topics.subgroups", "subgroups"),
        reads=("dataset", "train_percent", "learner"),
        one_dataset=True,
    ),
    Topic(
        name="held-out",
        step="Validate",
        label="Worst misses",
        question="Which rows does a model get most wrong?",
        build=LazyFunction("petcore.report.topics.held_out", "held_out_rows"),
        reads=("dataset", "train_percent", "learner", "repeat"),
        one_dataset=True,
    ),
    Topic(
        name="precision-recall",
        step="Validate",
        label="Precision and recall",
        question="How many of the rows flagged are truly positive?",
        build=LazyFunction("petcore.report.topics.decisions", "precision_recall"),
        reads=_ONE_SIZE,
        one_dataset=True,
    ),
    Topic(
        name="lift",
        step="Validate",
        label="Lift chart",
        question="How many positives are among the likeliest rows?",
        build=LazyFunction("petcore.report.topics.decisions", "lift"),
        reads=_ONE_SIZE,
        one_dataset=True,
    ),
    Topic(
        name="calibration-curve",
        step="Validate",
        label="Calibration curve",
        question="Do the probabilities match what happens?",
        build=LazyFunction("petcore.report.topics.essentials", "calibration_curve"),
        reads=_ONE_SIZE,
        one_dataset=True,
    ),
    Topic(
        name="roc",
        step="Validate",
        label="ROC curve",
        question="How many positives are found for how many false alarms?",
        build=LazyFunction("petcore.report.topics.decisions", "roc"),
        reads=_ONE_SIZE,
        one_dataset=True,
    ),
    Topic(
        name="decision-curve",
        step="Validate",
        label="Decision curve",
        question="Is acting on the model better than acting on all rows, or none?",
        build=LazyFunction("petcore.report.topics.essentials", "decision_curve"),
        reads=(*_ONE_SIZE, "threshold"),
        one_dataset=True,
    ),
    Topic(
        name="risk-distribution",
        step="Validate",
        label="Distribution of risk",
        question="How far apart are the probabilities of the two classes?",
        build=LazyFunction("petcore.report.topics.essentials", "risk_distribution"),
        reads=(*_ONE_SIZE, "threshold"),
        one_dataset=True,
    ),
    Topic(
        name="scoreboard",
        step="Paper",
        label="Does the paper hold?",
        question="Do the figures and claims of Zhang, Xu, Peng and Buckles hold?",
        build=LazyFunction("petcore.report.topics.paper", "scoreboard"),
    ),
    Topic(
        name="noise",
        step="Paper",
        label="Label noise",
        question="Are CFTs badly calibrated only on clean data?",
        build=LazyFunction("petcore.report.topics.paper", "noise"),
        reads=("learner",),
        learner_can=Ability.ALL_LEAVES,
    ),
    Topic(
        name="paper-accuracy",
        step="Paper",
        label="Figure: accuracy",
        question="Brier score, cross entropy and error, for the paper's learners.",
        build=LazyFunction("petcore.report.topics.paper", "accuracy_figure"),
        reads=("hidden",),
    ),
    Topic(
        name="paper-decomposition",
        step="Paper",
        label="Figure: parts of the Brier score",
        question="Calibration, refinement and resolution.",
        build=LazyFunction("petcore.report.topics.paper", "decomposition_figure"),
        reads=("hidden",),
    ),
    Topic(
        name="paper-ranking",
        step="Paper",
        label="Figure: ranking",
        question="AUC, AULC and precision.",
        build=LazyFunction("petcore.report.topics.paper", "ranking_figure"),
        reads=("hidden",),
    ),
    *(
        Topic(
            name=f"lesson-{name}",
            step="Lesson",
            label=label,
            question=question,
            build=LazyFunction("petcore.report.topics.lesson", name),
            reads=("dataset", "train_percent", "repeat", "node"),
            one_dataset=True,
            needs_training=True,
        )
        for name, label, question in (
            ("pruned", "A pruned tree", "Why does a pruned tree give poor probabilities?"),
            ("unpruned", "Without pruning", "Does it help to leave the tree unpruned?"),
            ("smoothed", "With smoothing", "What does Laplace's correction do?"),
            ("bagged", "With bagging", "What does averaging many trees do?"),
        )
    ),
)
TOPICS = {topic.name: topic for topic in _TOPICS}


def under(study: "Study", topic: Topic, selection: Selection) -> "Study":
    """The study under the selected design. Without one, learners are compared internally, and validated externally."""
    if selection.design in study.designs:
        study = study.under(selection.design)
    elif study.chosen_design is None and study.plan.design.test_table and topic.step != "Validate":
        study = study.under(study.designs[0])
    return study if selection.dataset in (None, *study.plan.datasets) else study.holding(selection.dataset)


def _with_class(selection: Selection, schema: "Schema") -> Selection:
    return selection if selection.positive in schema.classes else replace(selection, positive=schema.positive)


def show(source: "Source", topic_name: str, selection: Selection) -> tuple[Selection, Exhibit]:
    """Settle the selection on what the source holds, and build the topic. With nothing to show, the answer says why."""
    from petcore.analysis.classes import AllClasses
    from petcore.report.topics.assessment import Assessment
    from petcore.report.topics.defaults import settle
    from petcore.report.topics.scope import trains

    if topic_name not in TOPICS:
        raise unknown("topic", topic_name, TOPICS)
    topic = TOPICS[topic_name]
    if isinstance(source, Assessment):
        if topic.by_class and isinstance(source.evidence, AllClasses):
            selection = _with_class(selection, source.schema)
            source = source.for_class(str(selection.positive))
        settled = source.settle(selection)
    else:
        source = under(source, topic, selection)
        settled = settle(source, topic, selection)
        if topic.by_class and (schema := source.descriptions[str(settled.dataset)].schema).classes:
            selection = _with_class(selection, schema)
            source = source.for_class(str(selection.positive))
            settled = settle(source, topic, selection)
    try:
        if topic.needs_training and not trains(source):
            raise NothingToShow("Nothing was trained here: the study only judges columns of scores.")
        return settled, topic.build(source, Selection(**{field: getattr(settled, field) for field in topic.reads}))
    except NothingToShow as reason:
        return settled, Exhibit(topic.label, (str(reason),))
