"""What the views say where there is nothing to find, nothing left to learn, or next to no evidence."""

import re

import numpy as np
import pytest

from petcore import run_study
from petcore.report.exhibit import Selection
from petcore.report.topics.registry import TOPICS, show
from tests.learners.made_up import dataset

RANDOM = np.random.default_rng(0)
X, WIDE = RANDOM.normal(size=(403, 3)), RANDOM.normal(size=(100, 5000))
CASES = {
    "noise": (dataset(X, RANDOM.random(403) < 0.3), 10),
    "separable": (dataset(np.sign(X), X[:, 0] > 0), 10),
    "constant": (dataset(np.ones_like(X), X[:, 0] > 0.5), 10),
    "constant, in whole shares": (dataset(np.ones(400), np.arange(400) % 4 == 0), 3),
    "two repeats": (dataset(X[:120], X[:120, 0] + RANDOM.normal(size=120) > 0), 2),
    "wide": (dataset(WIDE, WIDE[:, 0] > 0), 2),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    found = {}
    for case, (data, repeats) in CASES.items():
        path = tmp_path_factory.mktemp("sentences") / "s.petlab"
        study = run_study(data, path, learners="C4.5P,C4.4,CFT.LC.UP,RDTF[trees=5]", repeats=repeats)
        found[case] = {topic: " ".join(show(study, topic, Selection())[1].answer) for topic in TOPICS}
    return found


@pytest.mark.parametrize("case", CASES)
def test_nothing_impossible_or_empty_is_said(answers, case):
    text = " ".join(answers[case].values())
    assert not re.search(r"\bnan\b|(?<!\w)-0(\.0+)?(%|(?![.\d]))|\b0% (higher|lower)|\b1 leaves", text)
    assert not re.search(r"(?<![\d.-])(-?[\d.]+%?) to \1(?![\d.])", text)
    assert all(float(high) <= 100 for high in re.findall(r"skill \S+ to (\S+)%", text))


@pytest.mark.parametrize("case", ["noise", "constant"])
def test_no_winner_is_named_where_there_is_nothing_to_learn(answers, case):
    assert "None can be recommended" in answers[case]["summary"]
    assert not re.search("clearly better than (?!chance)", answers[case]["summary"] + answers[case]["comparison"])
    for topic in ("roc", "precision-recall", "lift"):
        assert "Not clearly better than chance" in answers[case][topic]


def test_constant_features_give_one_probability_and_a_flat_curve(answers):
    assert "every row has the same probability" in answers["constant"]["validation"]
    assert "should help" not in answers["constant"]["forecast"]
    assert answers["constant, in whole shares"]["forecast"].startswith("More rows have not helped so far")


def test_a_perfect_learner_needs_no_more_data(answers):
    said = answers["separable"]
    assert "More rows cannot help" in said["summary"] and "Well calibrated" in said["summary"]
    assert "has an AUC of 1.000." in said["roc"]
    assert "mistakes cost 0 a row" in said["threshold"]
    assert "on the right side" in said["held-out"]
