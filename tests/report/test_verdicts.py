"""The words agree with the numbers beside them, on odd tables; and statements that were once false are now true."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from petcore import analyse, run_study
from petcore.analysis.verdicts.calibration import judge_calibration
from petcore.data.dataset import SideColumn
from petcore.data.schema import Feature
from petcore.importing.scored_rows import read_scored
from petcore.report.contents import report
from petcore.report.document import Paragraph
from petcore.report.exhibit import Selection
from petcore.report.topics.assessment import assess_scores
from petcore.report.topics.registry import show
from tests.benchmarks.simulation import NOISE, SIGNAL, evaluate, scored
from tests.clinic import clinic
from tests.learners.made_up import dataset

# From a standard normal feature to the true probabilities, and the stated ones.
ODD_TABLES = {
    "calibrated": lambda x: (expit(1.5 * x - 1), expit(1.5 * x - 1)),
    "noise": lambda x: (np.full(len(x), 0.3), expit(x - 1)),
    "separated": lambda x: (x > 0.3, expit(x)),
    "certain": lambda x: (x > 0.3, 1.0 * (x > 0.3)),
    "few events": lambda x: (expit(x - 4.5), expit(x - 4.5)),
    "no events": lambda x: (0 * x, expit(x - 1)),
    "only events": lambda x: (0 * x + 1, expit(x)),
    "shifted": lambda x: (expit(1.5 * x + 0.7), expit(1.5 * x - 1)),
    "backwards": lambda x: (expit(-1.5 * x), expit(x)),
    "constant": lambda x: (expit(x), np.full(len(x), 0.4)),
    "exact zeros": lambda x: (expit(x - 1), expit(2 * x - 1).round(1)),
    "marker": lambda x: (expit(1.5 * x), 40 * x + 7),
}
TOPICS = ("summary", "validation", "threshold", "four-figures", "roc", "precision-recall", "decision-curve")


def assessed(labels, groups=None, **scores):
    columns = tuple(SideColumn(Feature(name, "numeric"), np.array(v, float), "score") for name, v in scores.items())
    return assess_scores(replace(dataset(np.zeros(len(labels)), labels), extras=columns, groups=groups))


def check_agreement(part):
    shown = {topic: show(part, topic, Selection())[1] for topic in TOPICS}
    model, summary = part.settle(Selection()).learner, shown["summary"]
    said, verdicts = dict(zip(summary.leads, summary.answer, strict=True)), summary.verdicts
    every = " ".join(text for exhibit in shown.values() for text in exhibit.answer)
    row = shown["validation"].table.frame.set_index("learner").loc[model]

    assert not re.search(r"\b(nan|inf|None\b(?! can))|(?<!\w)-0(\.0+)?(%|(?![.\d]))", every)
    assert all(said[lead].startswith(verdict.headline) for lead, verdict in verdicts.items())
    ranks = said["Ranking"].startswith(("Ranks the rows well", "Ranks the rows better"))
    assert ranks == said["Which model"].startswith("Use ")
    assert ("cannot be judged" in said["Ranking"]) == np.isnan(row.auc)
    if not np.isnan(row.auc):
        assert f"an AUC of {row.auc:.3f}" in said["Ranking"]
    assert not ranks or (row.auc > 0.5 and not row.auc_low <= 0.5)
    assert "backwards" not in every or not row.auc_high >= 0.5
    assert ranks or "Worth acting on" not in every
    if thresholds := verdicts["Benefit"].thresholds:
        for threshold in thresholds:
            exhibit = show(part, "threshold", Selection(learner=model, threshold=threshold))[1]
            assert "Worth acting on" in exhibit.answer[1] and exhibit.table.frame["net_benefit_low"][0] > 0

    calibration, has_fault = said["Calibration"], said["Calibration"].startswith("Probabilities too")
    if model in part.evidence.markers:
        assert "cannot be judged" in calibration and "Brier score, the" not in every
        return
    assert row.ici_low <= row.ici <= row.ici_high
    stated = re.search(r"off by ([\d.]+)", calibration)[1]
    assert float(stated) == pytest.approx(100 * row.ici, abs=0.051)
    assert not has_fault or row.ici_low > 0
    assert not calibration.startswith("Probabilities too high.") or not row.observed_expected >= 1
    assert not calibration.startswith("Probabilities too low.") or row.observed_expected > 1
    assert not calibration.startswith("Well") or (row.ici_high < 0.0625 and not np.isnan(row.auc))
    assert said["Next"].startswith("Recalibrate") == (has_fault and ranks) == ("recalibrated" in said["Which model"])
    assert np.isnan(row.auc) or shown["four-figures"].answer[0].startswith(verdicts["Calibration"].headline)


@pytest.mark.parametrize("kind", ODD_TABLES)
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6), n_rows=st.sampled_from([3, 25, 150, 2000]), grouped=st.booleans())
def test_the_words_agree_with_the_numbers(kind, seed, n_rows, grouped):
    random = np.random.default_rng(seed)
    truth, said = ODD_TABLES[kind](random.normal(size=n_rows))
    rival = {} if kind == "marker" else {"q": said[np.argsort(np.arange(n_rows) // 3 % 2, kind="stable")]}
    check_agreement(
        assessed(random.random(n_rows) < truth, np.arange(n_rows) // 2 if grouped else None, p=said, **rival)
    )


@pytest.mark.parametrize("design", ["sites", "splits", "folds"])
@settings(max_examples=6)
@given(
    seed=st.integers(0, 10**6), is_noise=st.booleans(), n_people=st.sampled_from([40, 400]), visits=st.integers(1, 2)
)
def test_they_agree_in_every_design(design, seed, is_noise, n_people, visits):
    models, weights = {"p": range(1, 9), "q": (1, 5)}, NOISE if is_noise else SIGNAL
    evidence, _ = evaluate(np.random.default_rng(seed), design, weights, n_people, visits, models)
    check_agreement(replace(assessed([0, 0, 0, 1], p=[0.1] * 4, q=[0.2] * 4), evidence=evidence))


def test_a_curved_risk_is_named_though_its_slope_and_intercept_are_ideal():
    random = np.random.default_rng(0)
    for x in random.normal(size=(10, 5000)):
        verdict = judge_calibration(scored(random, expit(-2.6 + 0.6 * x + 0.55 * x**2), expit(-2 + 0.79 * x)), "p")
        assert verdict.word == "too low at both ends, and too high in the middle"


def test_noise_is_seldom_recommended_and_a_benefit_never_claimed_beside_that():
    random, models = np.random.default_rng(0), {"p": range(1, 9), "q": range(1, 5)}
    template = assessed([0, 1], p=[0.1, 0.2], q=[0.1, 0.2])
    parts = [replace(template, evidence=evaluate(random, "splits", NOISE, 200, 1, models)[0]) for _ in range(60)]
    useless = [part for part in parts if part.choice.leader is None]
    assert len(useless) >= 54  # at 5%, more than 6 of 60 would happen once in 30 times
    assert not any(part.benefit(model).thresholds for part in useless for model in models)


def test_a_simple_model_that_cannot_be_told_from_the_best_is_in_the_headline():
    random = np.random.default_rng(0)
    p = random.random(500)
    y = random.random(500) < p
    near = (p + random.normal(0, 0.03, 500)).clip(0, 1)
    part = assessed(y, p=p, q=near, poor=0.4 + p / 5)
    leader, runner_up, _ = part.models
    choice = replace(part, readable=frozenset({runner_up})).choice
    assert choice.headline == f"Use {leader}, or the simpler {runner_up}, which cannot be told from it"
    assert choice.behind == ("poor",) and replace(part, readable=frozenset({"poor"})).choice.simple is None
    assert replace(part, named="poor").choice.headline == f"{leader} does better here than poor, the model under test"


def test_the_threshold_view_counts_the_rows_and_prices_them_in_the_users_amounts():
    part = assessed([1, 1, 1, 0, 0, 0, 0, 0], p=[0.9, 0.2, 0.1, 0.2, 0.3, 0.1, 0.1, 0.1])
    settled, exhibit = show(part, "threshold", Selection(false_positive_cost=100, false_negative_cost=400))
    assert settled.threshold == 0.2
    assert exhibit.detail.frame[["positive", "negative"]].to_numpy().tolist() == [["2", "2"], ["1", "3"]]
    assert "cost 75 a row. Without a model the cheapest course is to act on all, which costs 62.5" in exhibit.answer[1]
    curve = exhibit.chart.panels[1].marks[-1]
    assert np.interp([0.05, 0.15, 0.5], curve.x, curve.y) == pytest.approx([500 / 8, 600 / 8, 800 / 8])


def test_findings_on_either_table_reach_the_answer_and_the_front_of_the_report(tmp_path):
    def table(name, seed):
        rows = clinic(200, seed)
        data = dataset(rows[["marker", "age"]].to_numpy(), rows["died"] == "yes")
        return replace(data, name=name, origin=replace(data.origin, findings=(f"A finding on {name}.",)))

    options = {"learners": ["LogisticRegression"], "train_sizes": [100], "repeats": 1, "folds": 3}
    study = run_study(table("here", 0), tmp_path / "s.petlab", test=table("there", 1), **options)
    front = " ".join(block.text for block in report(study, Selection()).sections[1].blocks if type(block) is Paragraph)
    answer = analyse(study, "summary").attrs["answer"]
    for text in (front, answer):
        assert "A finding on here." in text and "A finding on there." in text
    assert "See how it did on other rows" in answer


@pytest.fixture
def studied(shared, tmp_path):
    def run(name, **options):
        options = {"learners": ["LogisticRegression"], "train_sizes": [100], "repeats": 1} | options
        options |= {"test": shared / "data/faults" / options["test"]} if "test" in options else {}
        return run_study(shared / "data/faults" / name, tmp_path / "s.petlab", **options)

    return run


def answer_of(source):
    return " ".join(show(source, "summary", Selection())[1].answer)


def measures_of(source, model="LogisticRegression"):
    return show(source, "validation", Selection())[1].table.frame.set_index("learner").loc[model]


def scores_in(shared, name, score):
    return assess_scores(read_scored(str(shared / "data/faults" / name), {}, score, None))


def test_the_curved_table(shared):
    assert "too low at both ends, and too high in the middle" in answer_of(
        scores_in(shared, "verdicts/curved.csv", "p")
    )


def test_the_table_of_noise(studied):
    study = studied("verdicts/noise.csv", learners=["LogisticRegression", "ShrunkTree"], folds=5, repeats=2)
    assert "None can be recommended" in answer_of(study)
    assert "No clear benefit" in analyse(study, "decision-curve").attrs["answer"]


def test_a_useful_model_at_a_sicker_site_needs_recalibrating(studied):
    answer = answer_of(studied("verdicts/ward.csv", test="verdicts/icu.csv"))
    for words in ("Ranks the rows well", "Probabilities too low.", "Recalibrate it", "0.264", "would score 0.3195"):
        assert words in answer


def test_an_outside_score_that_is_too_high_needs_recalibrating(shared):
    answer = answer_of(scores_in(shared, "verdicts/score-too-high.csv", "p_high"))
    assert all(words in answer for words in ("Ranks the rows well", "Probabilities too high.", "Recalibrate it"))
    assert "None" not in answer and "worse" not in answer


def test_folds_of_one_row_are_pooled(studied):
    study = studied("verdicts/sixty-rows.csv", folds=60)
    found = measures_of(study)
    assert found.auc == pytest.approx(0.70, abs=0.01)
    assert (found.calibration_intercept_low, found.calibration_intercept_high) == pytest.approx((-0.6, 0.6), abs=0.05)
    assert "too small to be evaluated singly, and were pooled" in str(report(study, Selection()).sections[:3])


def test_the_slope_under_folds_is_about_as_wide_as_walds_and_the_methods_say_how(studied):
    study = studied("verdicts/diabetes.csv", folds=5, repeats=2)
    found = measures_of(study)
    assert found.calibration_slope_high - found.calibration_slope_low == pytest.approx(1.19 - 0.66, rel=0.2)
    assert "calibration slope are means over the held-out sets" in str(report(study, Selection()).sections[:3])


def test_two_sites_give_no_narrower_an_interval_than_their_rows(shared, tmp_path):
    rows = pd.read_csv(shared / "data/faults/verdicts/two-sites.csv")
    rows[[*rows.columns.drop("died"), "died"]].to_csv(tmp_path / "rows.csv", index=False)
    options = {"learners": ["LogisticRegression"], "train_sizes": [100], "repeats": 1, "scores": "p"}
    found = measures_of(run_study(tmp_path / "rows.csv", tmp_path / "s.petlab", split_by_site="site", **options), "p")
    assert found.auc_low < 0.7345 and found.auc_high > 0.8325


def test_no_events_where_26_were_expected_is_too_high(studied):
    answer = answer_of(studied("reports/lab-train.csv", test="reports/lab-test-no-events.csv"))
    assert "Probabilities too high." in answer and "No model can be chosen" in answer


def test_exact_zeros_leave_the_slope_undefined_in_the_words_and_in_the_table(shared):
    part = scores_in(shared, "reports/exact-zeros.csv", "forest")
    assert np.isnan(measures_of(part, "forest").calibration_slope) and "slope" not in answer_of(part)
    assert "some probabilities are exactly 0 or 1" in " ".join(show(part, "validation", Selection())[1].answer)
