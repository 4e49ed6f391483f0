"""Setting up an experiment, watching it, stopping it and going on."""

import random
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from petcore import analyse, open_study, run_study


def test_live_curves_in_12_clicks_and_a_figure_with_its_numbers_in_18(user, tmp_path):
    datasets, learners = ["sonar", "hepatitis", "liver"], ["FullC4.5", "CFT.LC.P", "RDTH", "ShrunkTree"]
    user.click(user.page.experiment)
    setup = user.page
    assert not user.top.button.isEnabled()
    for name in datasets:
        user.click(setup.datasets.tiles[name])
    user.click(setup.learners.clear)
    for name in learners:
        user.learner(name)
    user.click(setup.splits.sizes.edit)
    user.type(setup.splits.sizes.line, "30/70, 70/30\r")
    assert [label.text() for label in setup.sum.figures.values()][:5] == ["3", "4", "2", "10", "240"]
    user.click(user.top.button)
    user.wait(lambda: user.window.place == "Compare" and user.page.curves.view)
    card = user.page.curves
    assert user.clicks <= 12

    user.settle()
    expected = run_study(datasets, tmp_path / "x", learners=learners, train_sizes=[30, 70], repeats=10).scores()
    assert open_study(user.session.study.path).scores().equals(expected)
    assert card.isVisible() and [panel.title for panel in card.view.chart.panels] == datasets
    (curve,) = [line for line in card.view.chart.panels[2].marks if line.series == "RDTH"]
    own = expected.query("dataset == 'liver' and learner == 'RDTH'")
    np.testing.assert_allclose(curve.y, own.groupby("train_percent")["mse"].mean())
    means = expected.query("train_percent == 70").groupby("learner")["mse"].mean().sort_values()
    assert [(row[1].text, row[2].text) for row in user.page.board.view.board.rows] == [
        (name, f"{error:.4f}") for name, error in means.items()
    ]
    assert user.page.headline.text() == f"{means.index[0]} leads over 3 data sets"

    user.click(user.page.tabs.buttons["reliability"])
    user.settle()
    user.click(user.page.diagram.export)
    dialog = user.dialog()
    user.click(dialog.kinds["svg"])
    user.type(dialog.title, "50% & $x_{")
    user.click(dialog.numbers)
    user.save(dialog.save, tmp_path / "figure")
    assert user.clicks <= 18
    drawn = list(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    assert {"50% & $x_{", *learners} <= set(drawn)
    assert set(pd.read_csv(tmp_path / "figure.csv")["learner"]) == set(learners)


@pytest.mark.parametrize(("sizes", "cause"), [("50, 100", "100"), ("ten", "ten"), ("70/40", "add up to 100")])
def test_a_bad_size_is_named_and_not_taken(user, sizes, cause):
    splits, before = user.go("Setup").splits, user.setup.form
    user.click(splits.sizes.edit)
    user.type(splits.sizes.line, f"{sizes}\r")
    assert cause in splits.meaning.text() and user.setup.form == before


def test_a_sweep_and_class_shares_take_the_place_of_the_size(user):
    setup = user.go("Setup")
    user.click(setup.datasets.tiles["sonar"])
    user.type(setup.splits.repeats.box, "3\r")
    user.press(setup.splits.bar, "Left")
    user.click(setup.splits.varied.buttons["setting"])
    user.click(setup.splits.values.edit)
    user.type(setup.splits.values.line, "1, 3, 9\r")
    user.run()
    assert user.session.study.plan.learners == tuple(f"baggedC4.4[trees={n}]" for n in (1, 3, 9))
    assert user.session.study.plan.train_percents == (75,)
    assert list(user.page.curves.view.chart.panels[0].x.ticks.values()) == ["1", "3", "9"]
    assert user.page.lead.text().startswith("baggedC4.4 has its best Brier score")

    user.go("Setup")
    user.click(setup.splits.varied.buttons["share"])
    user.learner("PETBlend")
    user.run()
    assert set(user.session.study.scores()["class_share"].dropna()) == {10, 30, 50, 70, 90}
    (panel,) = user.page.curves.view.chart.panels
    gains = analyse(user.session.study, "class-share", learner=user.top.pickers["learner"].value).query(
        "metric == 'mse'"
    )
    np.testing.assert_allclose(panel.marks[-2].y, gains["gain"])
    assert "the natural share" in user.page.headline.text()


def test_a_fixed_test_share_is_taken_only_if_it_fits(user):
    user.click(user.go("Setup").splits.more)
    assert "does not fit" in user.fill({"test": "30"}).problem.text()
    user.fill({"test": "15"})
    assert (user.setup.form.design.test_percent, user.page.splits.bar.rest) == (15, "Test 15%, and 5% not used")


def test_a_variant_is_made_and_a_bad_setting_named(user):
    learners = user.go("Setup").learners
    next(action for action in learners.variant.menu().actions() if action.text() == "RDTF").trigger()
    assert "whole number" in user.fill({"trees": "2.5"}).problem.text()
    user.fill({"trees": "5"})
    assert learners.groups["Others"].buttons["RDTF[trees=5]"].isChecked()


def test_curves_grow_during_a_run_which_can_be_stopped_continued_and_widened(user):
    user.start_long_run()
    user.wait(lambda: user.page.curves.view and user.page.board.view)
    assert user.session.running and user.page.headline.text() == "The curves are growing"
    assert not any(row[-1].badge for row in user.page.board.view.board.rows)
    reported = user.top.bar.value()
    user.click(user.top.stop)
    user.settle()
    before = open_study(user.session.study.path)
    assert reported <= before.n_finished < before.plan.n_fits
    assert user.top.button.text() == "Continue" and user.page.lead.text().startswith(f"Only {before.n_finished:,} of")

    user.click(user.top.button)
    user.wait(lambda: user.session.running and user.top.bar.value() > before.n_finished)
    user.window.go("Setup")
    user.learner("ShrunkTree")
    assert (user.top.button.text(), user.setup.outlook.text) == ("Add to the run", "50,000 more fits")
    user.click(user.top.button)
    user.wait(lambda: "ShrunkTree" in set(open_study(before.path).scores()["learner"]))
    user.leave()
    assert len(open_study(before.path).fits().merge(before.fits())) == before.n_finished  # their times too


def test_widening_continues_and_another_seed_starts_anew(user, finished):
    user.open(finished.path)
    setup = user.go("Setup")
    assert user.top.button.text() == "See the results"
    user.learner("FullC4.5")
    assert user.top.status.text().startswith("24 of 120 fits")
    user.run()
    user.go("Setup")
    user.click(setup.splits.more)
    user.fill({"seed": "7"})
    assert user.top.button.text() == "Run as a new study"
    user.run()
    assert (open_study(finished.path).n_finished, open_study(finished.path).plan.seed) == (120, 0)
    assert (user.session.study.n_finished, user.session.study.plan.seed) == (120, 7)


def test_an_absent_set_is_offered_and_a_wrong_copy_refused(user, save):
    user.click(user.go("Setup").datasets.tiles["pima"])
    assert "may not be redistributed" in user.answer("Locate")
    user.choose(save("a,y\n1,0\n2,0\n3,1\n5,1\n"))
    assert "is not pima" in user.answer("OK")
    assert user.setup.form.datasets == () and not user.page.datasets.tiles["pima"].isChecked()


def test_a_located_set_is_remembered(launch, shared):
    user = launch()
    user.click(user.go("Setup").datasets.tiles["pima"])
    user.answer("Locate")
    user.choose(shared / "data" / "external" / "pima.arff")
    user.wait(lambda: user.setup.form.datasets == ("pima",))
    assert len(launch().setup.sources["pima"].load()) == 768


@pytest.mark.parametrize("seed", [0, 10])
def test_any_order_of_actions_leaves_only_sound_studies(user, finished, tmp_path, seed):
    choose, setup, refusals = random.Random(seed), user.setup, []
    user.session.refused.connect(refusals.append)
    user.open(finished.path)
    actions = [
        setup.start,
        setup.start,
        user.session.stop,
        lambda: setup.change(repeats=choose.randint(3, 30)),
        lambda: setup.change(seed=choose.choice([0, 0, 1])),
        lambda: setup.switch("learners", choose.choice(["RDTH", "baggedC4.4"])),
        lambda: user.lab.open_file(finished.path),
        lambda: user.session.save_as(tmp_path / f"{choose.randrange(10**6)}.petlab"),
        lambda: user.window.go("Compare", choose.choice(["answer", "results", "reliability", "tree"])),
        lambda: user.window.go(choose.choice(["Home", "Setup", "Validate", "Use"])),
    ]
    for _ in range(40):
        choose.choice(actions)()
        user.qtbot.wait(choose.choice([0, 5, 60]))
    user.session.stop()
    user.settle()
    assert refusals == []
    assert user.session.study.n_finished == open_study(user.session.study.path).n_finished
    assert len(open_study(finished.path).fits().merge(finished.fits())) == finished.n_finished
    for study in map(open_study, tmp_path.rglob("*.petlab")):
        assert study.n_finished <= study.plan.n_fits


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")  # Dask's
def test_a_study_runs_on_the_cluster_that_is_typed_in(user, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    from tests.study.execution.test_cluster import LOOPBACK

    user.setup.change(datasets=("hepatitis",), learners=("C4.4",), repeats=2)
    user.click(user.go("Setup").splits.more)
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster:
        user.fill({"scheduler": cluster.scheduler_address})
        user.run()
        assert cluster.scheduler.n_tasks > 0
    local = run_study("hepatitis", tmp_path / "local", learners="C4.4", repeats=2)
    assert user.session.study.scores().equals(local.scores())


@pytest.mark.parametrize("broken", [False, True])
def test_a_plug_in_is_chosen_and_run_like_any_learner(install, launch, broken):
    install("raise ImportError") if broken else install()
    user = launch()
    user.setup.change(datasets=("liver", "spect"), learners=("C4.4",), repeats=2)
    user.go("Setup")
    user.learner("Bayes")
    user.run()
    assert set(user.session.study.scores().learner) == ({"C4.4"} if broken else {"Bayes", "C4.4"})
    assert ("The plug-in Bayes cannot be run" in user.news) == broken


_FAILING = """
from sklearn.naive_bayes import GaussianNB
class Failing(GaussianNB):
    def fit(self, X, y):
        raise ZeroDivisionError("no luck")
make = Failing
"""


@pytest.mark.parametrize("others", [(), ("C4.4",)])
def test_failed_fits_are_told_with_their_cause_and_can_be_tried_again(install, launch, others):
    install(_FAILING)
    user = launch()
    user.setup.change(datasets=("sonar",), learners=("Bayes", *others), sizes=(50.0,), repeats=2)
    user.go("Setup")
    user.run()
    assert user.page.warning.label.text().startswith("2 fits failed") and "no luck" in user.page.warning.label.text()
    assert (user.page.headline.text() == "No fit succeeded") == (not others)
    assert not others or list(user.page.curves.view.chart.legend) == ["C4.4"]
    assert user.page.tabs.buttons["answer"].isVisible()
    assert user.top.button.text() == "Continue"
