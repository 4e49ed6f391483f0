import random
import shutil

import pytest
from PySide6.QtCore import Qt

from petcore import open_study, run_study
from petgui.setup.learners import VariantDialog


def test_a_study_set_up_by_clicks_has_the_command_lines_numbers(user, tmp_path):
    setup = user.setup
    assert not setup.run.isEnabled()
    user.tick(setup.datasets, "sonar", "hepatitis")
    user.tick(setup.learners, "RDTH", "ShrunkTree")
    user.type(setup.training.sizes, "25, 50")
    setup.training.repeats.setValue(2)
    setup.learners.make_variant()
    variant = user.dialog(VariantDialog)
    user.pick(variant.learner, "RDTF")
    user.type(variant.fields["trees"], "5")
    user.click(variant.add)
    assert setup.outlook.text().startswith(f"{2 * 13 * 2 * 2} fits")
    user.run()
    user.settle()

    learners = setup.learners.ticked()
    assert {"RDTF[trees=5]", "ShrunkTree"} <= set(learners) and "RDTH" not in learners
    expected = run_study(["sonar", "hepatitis"], tmp_path / "x", learners=learners, train_sizes=[25, 50], repeats=2)
    assert open_study(user.session.study.path).scores().equals(expected.scores())
    assert user.views.shown.topic == "summary"


@pytest.mark.parametrize(("sizes", "cause"), [("50, 100", "100"), ("ten", "ten")])
def test_a_bad_size_is_named_before_run(user, sizes, cause):
    user.tick(user.setup.datasets, "sonar")
    user.type(user.setup.training.sizes, sizes)
    assert not user.setup.run.isEnabled()
    assert cause in user.setup.outlook.text()


def test_curves_appear_during_a_run_and_stop_keeps_what_is_done(user):
    user.start_long_run()
    user.wait(lambda: user.views.shown and user.views.shown.chart)
    assert user.session.running and user.views.shown.topic == "forecast"
    reported = user.window.status.bar.value()
    user.click(user.window.status.stop)
    user.settle()
    before = open_study(user.session.study.path)
    assert reported <= before.n_finished < before.plan.n_fits
    assert user.setup.run.text() == "Continue"

    user.run()
    user.wait(lambda: user.window.status.bar.value() > before.n_finished)
    user.leave()
    assert len(open_study(before.path).fits().merge(before.fits())) == before.n_finished  # their times too


def test_a_learner_ticked_during_a_run_can_join_it(user):
    user.start_long_run()
    path = user.session.study.path
    assert not user.setup.run.isEnabled()
    user.tick(user.setup.learners, "ShrunkTree")
    assert (user.setup.run.text(), user.setup.outlook.text()) == ("Add to the Run", "5,000 more fits.")
    user.run()
    user.wait(lambda: "ShrunkTree" in set(open_study(path).scores()["learner"]))


def test_closing_during_a_run_loses_nothing(launch):
    user = launch()
    user.start_long_run()
    path, reported = user.session.study.path, user.window.status.bar.value()
    user.leave()
    assert open_study(path).n_finished >= reported
    again = launch()
    assert again.window.welcome.recent.item(0).data(Qt.ItemDataRole.UserRole) == path
    assert again.window.banner.isHidden()


def test_widening_continues_and_another_seed_starts_anew(user, finished, tmp_path):
    path = shutil.copy(finished.path, tmp_path / "copy.petlab")
    user.open(path)
    assert not user.setup.run.isEnabled()
    user.tick(user.setup.learners, "FullC4.5")
    assert user.setup.outlook.text().startswith("24 of 120 fits")
    user.run()
    user.settle()
    user.type(user.setup.training.seed, "7")
    assert user.setup.run.text() == "Run as a New Study"
    user.run()
    user.settle()
    assert (open_study(path).n_finished, open_study(path).plan.seed) == (120, 0)
    assert (user.session.study.n_finished, user.session.study.plan.seed) == (120, 7)


def test_an_absent_set_is_offered_and_a_wrong_copy_refused(user, save):
    user.tick(user.setup.datasets, "pima")
    assert "may not be redistributed" in user.answer("Locate")
    user.choose(save("a,y\n1,0\n2,0\n3,1\n5,1\n"))
    assert "is not pima" in user.answer("OK")
    assert user.setup.datasets.ticked() == ()


def test_a_located_set_is_remembered(launch, shared):
    user = launch()
    user.tick(user.setup.datasets, "pima")
    user.answer("Locate")
    user.choose(shared / "data" / "external" / "pima.arff")
    user.wait(lambda: user.setup.datasets.ticked() == ("pima",))
    assert len(launch().setup.datasets.sources["pima"].load()) == 768


@pytest.mark.parametrize("seed", [0, 10, 29, 30])
def test_any_order_of_actions_leaves_only_sound_studies(user, finished, tmp_path, seed):
    choose, setup = random.Random(seed), user.setup
    path = shutil.copy(finished.path, tmp_path / "copy.petlab")
    refusals = []
    user.session.refused.connect(refusals.append)
    user.open(path)
    actions = [
        setup.run.click,
        setup.run.click,
        user.session.stop,
        lambda: setup.training.repeats.setValue(choose.randint(3, 30)),
        lambda: setup.training.seed.setText(choose.choice("001")),
        lambda: user.tick(setup.learners, choose.choice(["RDTH", "baggedC4.4"])),
        lambda: user.window.open_file(path),
        lambda: user.session.save_as(tmp_path / f"{choose.randrange(10**6)}.petlab"),
        lambda: user.views.go_to(choose.choice(["curves", "results", "reliability", "tree"])),
    ]
    for _ in range(40):
        choose.choice(actions)()
        user.qtbot.wait(choose.choice([0, 5, 60]))
    user.session.stop()
    user.settle()
    assert refusals == []
    assert user.session.study.n_finished == open_study(user.session.study.path).n_finished
    assert len(open_study(path).fits().merge(finished.fits())) == finished.n_finished
    for study in map(open_study, tmp_path.rglob("*.petlab")):
        assert study.n_finished <= study.plan.n_fits


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")  # Dask's
def test_a_study_runs_on_the_cluster_that_is_typed_in(user, tmp_path):
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    from tests.study.execution.test_cluster import LOOPBACK

    user.tick(user.setup.datasets, "hepatitis")
    user.setup.training.repeats.setValue(2)
    user.click(user.setup.training.more)
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as cluster:
        user.type(user.setup.training.scheduler, cluster.scheduler_address)
        user.run()
        user.settle()
        assert cluster.scheduler.n_tasks > 0
    assert user.session.study.scores().equals(run_study("hepatitis", tmp_path / "local", repeats=2).scores())


@pytest.mark.parametrize("broken", [False, True])
def test_a_plug_in_is_ticked_and_run_like_any_learner(install, launch, broken):
    install("raise ImportError") if broken else install()
    user = launch()
    user.tick(user.setup.datasets, "liver")
    user.setup.learners.untick_all()
    user.tick(user.setup.learners, "Bayes", "C4.4")
    user.setup.training.repeats.setValue(2)
    user.run()
    user.wait(lambda: user.session.study)
    user.settle()
    assert set(user.session.study.scores().learner) == ({"C4.4"} if broken else {"Bayes", "C4.4"})
    assert ("The plug-in Bayes cannot be run" in user.window.banner.label.text()) == broken
