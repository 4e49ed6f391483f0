import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from petcore.data.catalogue import load_bundled
from petcore.evaluation.binning import BINNINGS
from petcore.evaluation.registry import METRICS, PAPER_METRICS
from petcore.report.chart import Box, Label, Line
from petcore.report.exhibit import Selection
from petcore.report.topics.registry import TOPICS, show
from petcore.study.api import run_study
from tests.report.contents import CONTENTS


class Part:
    """A study as it is while only some of its fits are done."""

    def __init__(self, study, change):
        self.study, self.frame = study, change(study.fits()).reset_index(drop=True)

    def fits(self):
        return self.frame

    def __getattr__(self, name):
        return getattr(self.study, name)


STATES = {
    "whole": lambda fits: fits,
    "empty": lambda fits: fits[:0],
    "one fit": lambda fits: fits[:1],
    "one repeat": lambda fits: fits[fits["repeat"] == 1],
    "one learner": lambda fits: fits[fits["learner"] == "RDTH[trees=5]"],
    "one size": lambda fits: fits[fits["train_percent"] == 40],
    "sparse": lambda fits: fits.sample(frac=0.15, random_state=0),
    "ragged": lambda fits: fits.sample(frac=0.6, random_state=1),
    "undefined": lambda fits: fits.assign(auc=np.nan, aulc=np.nan, leaves=np.nan, cross_entropy=np.inf),
    "perfect": lambda fits: fits.assign(**dict.fromkeys(METRICS, 0.0)),
}


def marks(exhibit, kind, panel=0):
    return [mark for mark in exhibit.chart.panels[panel].marks if isinstance(mark, kind)]


@pytest.mark.parametrize("state", STATES)
def test_every_topic_shows_something_or_says_why_not(study, state):
    part = Part(study, STATES[state])
    odd = Selection(dataset="house-votes", metric="cross_entropy", binning="isotonic", target_score=0.1, node=10**6)
    for name in TOPICS:
        for selection in (Selection(), odd, Selection(metric="auc", train_percent=20.0)):
            _, exhibit = show(part, name, selection)
            assert exhibit.answer or exhibit.chart, name
            assert "nan" not in " ".join(exhibit.answer).replace("%", " ").replace(",", " ").split(), name
            for panel in exhibit.chart.panels if exhibit.chart else []:
                assert np.isfinite([panel.x.limits, panel.y.limits]).all(), name
                assert all(len(m.tips) in (0, len(m.x)) for m in panel.marks if isinstance(m, Line)), name


@pytest.mark.parametrize("topic", TOPICS)
def test_what_each_topic_shows(request, topic):
    expected = CONTENTS[topic]
    _, exhibit = show(request.getfixturevalue(expected.study), topic, Selection())
    assert expected.title and expected.words
    assert exhibit.title.startswith(expected.title)
    assert expected.words in " ".join(exhibit.answer)
    assert (len(exhibit.chart.panels) if exhibit.chart else 0) == expected.panels
    assert expected.column in (exhibit.table.frame if exhibit.table else [""])


def test_the_smallest_study(tmp_path):
    data = load_bundled("liver")
    data = data.take([*np.flatnonzero(data.labels)[:2], *np.flatnonzero(data.labels == 0)[:2]])
    tiny = run_study([data], tmp_path / "tiny.petlab", learners=["C4.5P"], train_sizes=[50], repeats=1)
    answers = {name: " ".join(show(tiny, name, Selection())[1].answer) for name in TOPICS}
    assert "single leaf" in answers["tree"]
    assert "two learners" in answers["comparison"]
    assert "clear gain" not in answers["summary"]


def test_a_selection_settles_on_what_the_study_has(study):
    settled, _ = show(study, "tree", Selection(dataset="gone", train_percent=33, learner="RDTH[trees=5]", repeat=99))
    fits = study.fits().query("dataset == 'hepatitis' and train_percent == 80 and learner != 'RDTH[trees=5]'")
    leader = fits.groupby("learner")["mse"].mean().idxmin()
    assert settled == Selection(dataset="hepatitis", train_percent=80, learner=leader, repeat=4)
    assert show(study, "growth", Selection(learner="kept"))[0] == Selection(learner="kept")


def test_curves_draw_the_means_and_link_to_their_diagrams(study):
    _, exhibit = show(study, "curves", Selection(dataset="hepatitis", hidden=frozenset({"C4.5UP"})))
    means = study.scores().query("dataset == 'hepatitis'").groupby(["learner", "train_percent"])["auc"].mean()
    lines = marks(exhibit, Line, PAPER_METRICS.index("auc"))
    assert [line.series for line in lines] == ["C4.4", "CFT.LC.UP", "RDTH[trees=5]"]
    assert all(list(line.y) == pytest.approx(list(means[line.series])) for line in lines)
    assert lines[0].links[1] == {"topic": "reliability", "dataset": "hepatitis", "learner": "C4.4", "train_percent": 40}


def test_infinite_cross_entropy_is_drawn_clipped_and_tabled_infinite(study):
    lines = {line.series: line for line in marks(show(study, "curves", Selection())[1], Line, 1)}
    clipped = study.scores().query("learner == 'C4.5UP'").groupby("train_percent")["cross_entropy_clipped"].mean()
    assert (lines["C4.5UP"].hollow, lines["C4.4"].hollow) == (True, False)
    assert list(lines["C4.5UP"].y) == pytest.approx(list(clipped))
    table = show(study, "results", Selection())[1].table
    row = list(table.frame["learner"]).index("C4.5UP")
    assert table.frame["cross_entropy"][row] == np.inf
    assert table.marks.get((row, "cross_entropy")) != "best"


def test_an_overall_curve_names_the_data_set_it_leaves_out(study):
    part = Part(study, lambda fits: fits.query("not (dataset == 'hepatitis' and train_percent == 80)"))
    _, exhibit = show(part, "curves", Selection())
    assert "1 of 2 data sets" in exhibit.answer[-1]
    assert exhibit.table.frame.equals(show(study, "curves", Selection(dataset="house-votes"))[1].table.frame)


def test_results_mark_the_best_and_the_clearly_worse(study):
    table = show(study, "results", Selection(dataset="house-votes", train_percent=80))[1].table
    means = study.scores().query("dataset == 'house-votes' and train_percent == 80").groupby("learner")["mse"].mean()
    marked = {table.frame["learner"][row]: mark for (row, column), mark in table.marks.items() if column == "mse"}
    assert marked[means.idxmin()] == "best"
    assert marked["CFT.LC.UP"] == "behind"


def test_two_data_sets_are_too_few_and_the_paper_is_not_judged(study):
    assert "too few data sets" in show(study, "comparison", Selection())[1].answer[0]
    assert set(show(study, "scoreboard", Selection())[1].table.frame["verdict"]) == {"not judged", "cannot tell"}


@pytest.mark.parametrize("binning", BINNINGS)
def test_a_reliability_diagram_accounts_for_every_test_row(study, binning):
    selection = Selection(dataset="house-votes", train_percent=40, learner="C4.4", binning=binning)
    _, exhibit = show(study, "reliability", selection)
    scores = study.scores().query("dataset == 'house-votes' and train_percent == 40 and learner == 'C4.4'")
    assert exhibit.table.frame.query("learner == 'C4.4'")["rows"].sum() == pytest.approx(scores["n_test"].mean())
    for column in {"default": ("mse", "calibration", "refinement"), "count": ()}.get(binning, ("mse",)):
        assert exhibit.detail.frame[column][0] == pytest.approx(scores[column].mean())


def test_the_parts_of_the_mse_end_at_the_mse(study):
    _, exhibit = show(study, "decomposition", Selection())
    ends = [box.x[1] for box in marks(exhibit, Box)[2::3]]
    assert ends == pytest.approx(sorted(study.scores().query("train_percent == 80").groupby("learner")["mse"].mean()))


def test_held_out_rows_give_the_stored_score_worst_first(study):
    selection = Selection(dataset="hepatitis", train_percent=40, learner="C4.4", repeat=2)
    misses = show(study, "held-out", selection)[1].table.frame["miss"]
    stored = study.scores().set_index(["dataset", "learner", "train_percent", "repeat"])["mse"]
    assert (misses**2).mean() == pytest.approx(stored["hepatitis", "C4.4", 40, 2])
    assert misses.is_monotonic_decreasing


def test_every_node_of_a_tree_can_be_reached_by_its_links(study):
    selection = Selection(dataset="hepatitis", learner="C4.4")
    nodes = show(study, "tree", selection)[1].table.frame
    seen, waiting = set(), {0}
    while waiting:
        seen.add(node := waiting.pop())
        labels = marks(show(study, "tree", replace(selection, node=node))[1], Label)
        waiting |= {label.link["node"] for label in labels if label.link} - seen
    assert seen == set(nodes["node"][nodes["feature"] != ""])


@pytest.mark.parametrize("costs", [(0, 0), (-1, 2), (np.nan, 1), (1, np.inf)])
def test_impossible_costs_are_explained(study, costs):
    _, exhibit = show(study, "threshold", Selection(false_positive_cost=costs[0], false_negative_cost=costs[1]))
    assert "two costs" in exhibit.answer[0]


def test_the_table_of_topics_is_light_to_import():
    heavy = {"pandas", "scipy", "numba", "matplotlib"}
    code = f"import sys, petcore.report.topics.registry; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
