"""The table of topics. It imports little, so that the window can list them before any is built."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from petcore.errors import unknown
from petcore.report.exhibit import Exhibit, Selection, Tab, Topic

if TYPE_CHECKING:
    from petcore.study.storage.reader import Study


def _builder(where: str) -> Callable[..., Exhibit]:
    module, _, function = where.partition(".")
    return lambda study, selection: getattr(import_module(f"{__package__}.{module}"), function)(study, selection)


def _topic(name: str, tab: Tab, label: str, question: str, builder: str, controls: str) -> Topic:
    """In `controls`, a field that may not be None ends in "!"."""
    needs = tuple(field[:-1] for field in controls.split() if field.endswith("!"))
    return Topic(name, tab, label, question, _builder(builder), tuple(controls.replace("!", "").split()), needs)


_ANY = "dataset train_percent hidden"
_ONE = "dataset! train_percent! hidden"
_FIT = "dataset! train_percent! learner! repeat"

# fmt: off
_ROWS: tuple[tuple[str, Tab, str, str, str, str], ...] = (
    ("summary", "Summary", "Summary", "Whose probabilities can I trust, and would more data help?",
     "summary.summary", "dataset train_percent!"),
    ("curves", "Curves", "Learning curves", "How does each score change as the training set grows?",
     "curves.curves", "dataset hidden bands"),
    ("forecast", "Curves", "Forecast", "Would more data help?",
     "forecast.more_data", "dataset! learner! metric target_score"),
    ("growth", "Curves", "Size and time", "How do the trees, and the time to fit them, grow?",
     "curves.growth", "dataset hidden bands"),
    ("reliability", "Reliability", "Reliability diagram", "When a learner says 70%, does it happen 70% of the time?",
     "reliability.diagram", f"{_ONE} learner! binning bins"),
    ("calibration", "Reliability", "Calibration", "Are the probabilities too high or low, too extreme or timid?",
     "calibration.calibration", _ONE),
    ("decomposition", "Reliability", "Parts of the MSE", "Is the error in the sorting of rows, or in the numbers?",
     "calibration.parts", _ANY),
    ("results", "Results", "Scores", "Which learner is best on each metric?",
     "results.results", _ANY),
    ("comparison", "Results", "Comparison", "Is the leader really better than the others?",
     "comparison.comparison", f"{_ANY} metric"),
    ("agreement", "Results", "Metric agreement", "Do the metrics agree on what is better?",
     "results.agreement", f"{_ANY} learner!"),
    ("roc", "Decisions", "ROC curve", "How many positives are found for how many false alarms?",
     "decisions.roc", _ONE),
    ("precision-recall", "Decisions", "Precision and recall", "How many of the rows flagged are truly positive?",
     "decisions.precision_recall", _ONE),
    ("lift", "Decisions", "Lift chart", "How many positives are among the likeliest rows?",
     "decisions.lift", _ONE),
    ("cost", "Decisions", "Expected cost", "Above which probability should I act?",
     "decisions.cost", f"{_ONE} learner! false_positive_cost false_negative_cost"),
    ("held-out", "Decisions", "Held-out rows", "Which rows does a learner get most wrong?",
     "fit.held_out_rows", _FIT),
    ("tree", "Trees", "Tree", "What does one tree test, and what do its leaves say?",
     "fit.tree", f"{_FIT} node"),
    ("scoreboard", "Paper", "Scoreboard", "Do the paper's figures and claims hold?",
     "paper.scoreboard", ""),
    ("paper-accuracy", "Paper", "Figure: accuracy", "MSE, cross entropy and error, for the paper's learners.",
     "paper.accuracy_figure", "hidden"),
    ("paper-decomposition", "Paper", "Figure: parts of the MSE", "Calibration, refinement and resolution.",
     "paper.decomposition_figure", "hidden"),
    ("paper-ranking", "Paper", "Figure: ranking", "AUC, AULC and precision.",
     "paper.ranking_figure", "hidden"),
    ("noise", "Paper", "Label noise", "Are CFTs badly calibrated only on clean data?",
     "paper.noise", "learner!"),
)
# fmt: on
TOPICS: dict[str, Topic] = {row[0]: _topic(*row) for row in _ROWS}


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
