"""Every topic by name. It imports little, so that the window can list them before any is built."""

from typing import TYPE_CHECKING

from petcore.errors import unknown
from petcore.lazy import LazyFunction
from petcore.learners.spec import Ability
from petcore.report.exhibit import Exhibit, Selection, Topic

if TYPE_CHECKING:
    from petcore.study.storage.reader import Study


_TOPICS = (
    Topic(
        name="summary",
        tab="Summary",
        label="Summary",
        question="Whose probabilities can I trust, and would more data help?",
        build=LazyFunction("petcore.report.topics.summary", "summary"),
        needs=("train_percent",),
        takes=("dataset",),
    ),
    Topic(
        name="curves",
        tab="Curves",
        label="Learning curves",
        question="How does each score change as the training set grows?",
        build=LazyFunction("petcore.report.topics.curves", "curves"),
        takes=("dataset", "hidden", "bands"),
    ),
    Topic(
        name="forecast",
        tab="Curves",
        label="Forecast",
        question="Would more data help?",
        build=LazyFunction("petcore.report.topics.forecast", "more_data"),
        needs=("dataset", "learner"),
        takes=("metric", "target_score"),
    ),
    Topic(
        name="growth",
        tab="Curves",
        label="Size and time",
        question="How do the trees, and the time to fit them, grow?",
        build=LazyFunction("petcore.report.topics.curves", "growth"),
        takes=("dataset", "hidden", "bands"),
    ),
    Topic(
        name="reliability",
        tab="Reliability",
        label="Reliability diagram",
        question="When a learner says 70%, does it happen 70% of the time?",
        build=LazyFunction("petcore.report.topics.reliability", "diagram"),
        needs=("dataset", "train_percent", "learner"),
        takes=("hidden", "binning", "bins"),
    ),
    Topic(
        name="calibration",
        tab="Reliability",
        label="Calibration",
        question="Are the probabilities too high or low, too extreme or timid?",
        build=LazyFunction("petcore.report.topics.calibration", "calibration"),
        needs=("dataset", "train_percent"),
        takes=("hidden",),
    ),
    Topic(
        name="decomposition",
        tab="Reliability",
        label="Parts of the MSE",
        question="Is the error in the sorting of rows, or in the numbers?",
        build=LazyFunction("petcore.report.topics.calibration", "parts"),
        takes=("dataset", "train_percent", "hidden"),
    ),
    Topic(
        name="results",
        tab="Results",
        label="Scores",
        question="Which learner is best on each metric?",
        build=LazyFunction("petcore.report.topics.results", "results"),
        takes=("dataset", "train_percent", "hidden"),
    ),
    Topic(
        name="comparison",
        tab="Results",
        label="Comparison",
        question="Is the leader really better than the others?",
        build=LazyFunction("petcore.report.topics.comparison", "comparison"),
        takes=("dataset", "train_percent", "hidden", "metric"),
    ),
    Topic(
        name="agreement",
        tab="Results",
        label="Metric agreement",
        question="Do the metrics agree on what is better?",
        build=LazyFunction("petcore.report.topics.results", "agreement"),
        needs=("learner",),
        takes=("dataset", "train_percent", "hidden"),
    ),
    Topic(
        name="roc",
        tab="Decisions",
        label="ROC curve",
        question="How many positives are found for how many false alarms?",
        build=LazyFunction("petcore.report.topics.decisions", "roc"),
        needs=("dataset", "train_percent"),
        takes=("hidden",),
    ),
    Topic(
        name="precision-recall",
        tab="Decisions",
        label="Precision and recall",
        question="How many of the rows flagged are truly positive?",
        build=LazyFunction("petcore.report.topics.decisions", "precision_recall"),
        needs=("dataset", "train_percent"),
        takes=("hidden",),
    ),
    Topic(
        name="lift",
        tab="Decisions",
        label="Lift chart",
        question="How many positives are among the likeliest rows?",
        build=LazyFunction("petcore.report.topics.decisions", "lift"),
        needs=("dataset", "train_percent"),
        takes=("hidden",),
    ),
    Topic(
        name="cost",
        tab="Decisions",
        label="Expected cost",
        question="Above which probability should I act?",
        build=LazyFunction("petcore.report.topics.decisions", "cost"),
        needs=("dataset", "train_percent", "learner"),
        takes=("hidden", "false_positive_cost", "false_negative_cost"),
    ),
    Topic(
        name="held-out",
        tab="Decisions",
        label="Held-out rows",
        question="Which rows does a learner get most wrong?",
        build=LazyFunction("petcore.report.topics.fit", "held_out_rows"),
        needs=("dataset", "train_percent", "learner"),
        takes=("repeat",),
        learner_can=Ability.REFIT,
    ),
    Topic(
        name="tree",
        tab="Trees",
        label="Tree",
        question="What does one tree test, and what do its leaves say?",
        build=LazyFunction("petcore.report.topics.fit", "tree"),
        needs=("dataset", "train_percent", "learner"),
        takes=("repeat", "node"),
        learner_can=Ability.SINGLE_TREE,
    ),
    Topic(
        name="scoreboard",
        tab="Paper",
        label="Scoreboard",
        question="Do the paper's figures and claims hold?",
        build=LazyFunction("petcore.report.topics.paper", "scoreboard"),
    ),
    Topic(
        name="paper-accuracy",
        tab="Paper",
        label="Figure: accuracy",
        question="MSE, cross entropy and error, for the paper's learners.",
        build=LazyFunction("petcore.report.topics.paper", "accuracy_figure"),
        takes=("hidden",),
    ),
    Topic(
        name="paper-decomposition",
        tab="Paper",
        label="Figure: parts of the MSE",
        question="Calibration, refinement and resolution.",
        build=LazyFunction("petcore.report.topics.paper", "decomposition_figure"),
        takes=("hidden",),
    ),
    Topic(
        name="paper-ranking",
        tab="Paper",
        label="Figure: ranking",
        question="AUC, AULC and precision.",
        build=LazyFunction("petcore.report.topics.paper", "ranking_figure"),
        takes=("hidden",),
    ),
    Topic(
        name="noise",
        tab="Paper",
        label="Label noise",
        question="Are CFTs badly calibrated only on clean data?",
        build=LazyFunction("petcore.report.topics.paper", "noise"),
        needs=("learner",),
        learner_can=Ability.ALL_LEAVES,
    ),
)
TOPICS = {topic.name: topic for topic in _TOPICS}


def show(study: "Study", topic_name: str, selection: Selection) -> tuple[Selection, Exhibit]:
    """Settle the selection on what the study holds, and build the topic. With nothing to show, the answer says why."""
    from petcore.report.topics.scope import NothingToShow, settle

    if topic_name not in TOPICS:
        raise unknown("topic", topic_name, TOPICS)
    topic = TOPICS[topic_name]
    settled = settle(study, topic, selection)
    try:
        return settled, topic.build(study, Selection(**{field: getattr(settled, field) for field in topic.controls}))
    except NothingToShow as reason:
        return settled, Exhibit(topic.label, (str(reason),))
