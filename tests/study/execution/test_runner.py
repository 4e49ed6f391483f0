import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.dummy import DummyClassifier

from petcore import PetError, load_dataset, open_study, run_study, score
from petcore.evaluation.measure import Measure
from petcore.evaluation.registry import METRICS
from petcore.lazy import LazyFunction
from petcore.learners.registry import BUILT_IN
from petcore.learners.spec import LearnerSpec
from petcore.learners.training import Predictor, new_cancel_flag
from petcore.study.execution import runner, tasks
from petcore.study.execution.runner import on_threads, run
from tests.study.writing import writer_for

KEY = ["dataset", "learner", "train_percent", "repeat"]
WHOLE = {"train_sizes": [20, 60], "repeats": 2}


def assert_same(first, second):
    frames = (study.fits().drop(columns="seconds").sort_values(KEY, ignore_index=True) for study in (first, second))
    assert_frame_equal(*frames, check_exact=True)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run_study(["hepatitis", "liver"], tmp_path_factory.mktemp("whole") / "whole.petlab", jobs=1, **WHOLE)


@pytest.fixture
def fitted(monkeypatch):
    """The name of the learner, for each fit that is made."""
    names, model = [], tasks.train
    monkeypatch.setattr(tasks, "train", lambda variant, rows: (names.append(variant.name), model(variant, rows))[1])
    return names


@pytest.fixture
def add_learner(monkeypatch):
    def add(name, predict):
        def fit(training):
            class Added(Predictor):
                def predict(self, values, execution):
                    return predict(training, values)

            return Added()

        monkeypatch.setitem(sys.modules, "petcore.learners.added", SimpleNamespace(fit=fit))
        monkeypatch.setitem(
            BUILT_IN,
            name,
            LearnerSpec(name=name, family="C4.5", description="", fit=LazyFunction("petcore.learners.added", "fit")),
        )

    return add


@pytest.mark.parametrize("jobs", [2, 5])
def test_threads_change_no_bit(whole, out, jobs):
    assert_same(whole, run_study(["liver", "hepatitis"], out, jobs=jobs, **WHOLE))


def test_spreading_one_task_over_threads_changes_no_bit(whole, out, monkeypatch):
    monkeypatch.setattr(runner._Run, "_threads_for", lambda *_: 3)
    assert_same(whole, run_study(["hepatitis", "liver"], out, jobs=2, **WHOLE))


def test_a_lone_long_task_gets_every_core(out, monkeypatch):
    threads = []
    monkeypatch.setattr(runner, "run_tasks", lambda batch, data, execution: threads.append(execution.threads) or [])
    run_study("spam", out, learners="baggedC4.4[trees=5000]", train_sizes=[80], repeats=1, jobs=4)
    assert threads == [4]


def test_widening_repeats_no_fit_and_changes_no_bit(whole, out, fitted):
    run_study("liver", out, learners="RDTF,CFT.LC.P,baggedC4.4", train_sizes=[60], repeats=1)
    run_study([], out, repeats=2)
    run_study("hepatitis", out, train_sizes=[20], repeats=1)
    run_study([], out, learners=whole.plan.learners)
    before = out.read_bytes()
    assert_same(whole, run_study([], out))
    assert len(fitted) == 2 * 12 * 2 * 2
    assert out.read_bytes() == before


def test_names_play_no_part(whole, out):
    renamed = run_study(load_dataset("liver", name="other"), out, learners="rdtf[trees=30]", **WHOLE)
    assert list(renamed.scores().mse) == list(whole.scores().query("dataset == 'liver' and learner == 'RDTF'").mse)


def test_a_stopped_study_continues_to_the_same_scores(whole, out, monkeypatch):
    monkeypatch.setattr(runner, "_SAVE_EVERY", 0)
    cancel = new_cancel_flag()
    monkeypatch.setattr(runner.TimeEstimate, "seconds", lambda *_: 0.1)  # one task to a batch
    with writer_for(out, *whole.plan.datasets, **WHOLE) as writer:
        for progress in run(writer, on_threads(1), cancel):
            assert open_study(out).n_finished == progress.saved
            cancel[0] = progress.saved > 0
    assert 0 < progress.saved < progress.total == 96
    assert set(open_study(out).scores().repeat) == {1}
    assert_same(whole, run_study([], out))


def test_the_time_left_grows_while_the_first_fit_overruns(out, add_learner):
    release = Event()
    add_learner("Slow", lambda _, values: np.full(len(values), release.wait(20) / 2))
    with writer_for(out, "liver", learners="Slow", train_sizes=50, repeats=100) as writer:
        reports = run(writer, on_threads(1), new_cancel_flag())
        assert next(reports).seconds_left < 10
        corrected = next(progress for progress in reports if progress.seconds_left > 30 or progress.saved)
        release.set()
        assert (corrected.saved, list(reports)[-1].seconds_left) == (0, 0)


def test_an_interrupt_keeps_the_fits_that_had_come_back(out, monkeypatch):
    class Interrupted(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *work):
            self.submitted += 1
            if self.submitted == 4:
                raise KeyboardInterrupt
            return super().submit(*work)

    monkeypatch.setattr(runner, "_SAVE_EVERY", 1000)
    with writer_for(out, "liver") as writer, pytest.raises(KeyboardInterrupt):
        list(run(writer, on_threads(1, Interrupted), new_cancel_flag()))
    assert open_study(out).n_finished > 0


def test_a_new_revision_gets_its_own_curve(original, saved, monkeypatch, fitted):
    old = BUILT_IN["C4.4"]
    monkeypatch.setitem(BUILT_IN, "C4.4", replace(BUILT_IN["C4.5P"], name="C4.4", revision="9"))
    kept = f"C4.4 (revision {old.revision})"
    with pytest.raises(PetError, match="has been corrected since"):
        open_study(saved).refit("hepatitis", "C4.4", 20.0, 1)
    fitted.clear()
    with pytest.warns(UserWarning, match="keep their fits and get no new ones"):
        study = run_study([], saved)
    assert study.plan.learners == (kept, "RDTH[trees=3]", "C4.4")
    assert fitted == ["C4.4"] * 4
    mse = study.scores().groupby("learner").mse.agg(list)
    assert mse[kept] == list(original.scores().query("learner == 'C4.4'").mse) != mse["C4.4"]


def test_the_same_settings_spelled_another_way_are_one_learner(saved, fitted):
    assert len(run_study([], saved, learners="rdth[ trees = 03 ]").plan.learners) == 2
    assert fitted == []


def test_an_outside_classifier_continues_only_as_itself(out):
    run_study("liver", out, learners={"Prior": DummyClassifier()}, train_sizes=[50], repeats=1)
    assert run_study([], out, learners=[("Prior", DummyClassifier())], repeats=2).n_finished == 2
    with pytest.raises(PetError, match="another classifier named 'Prior'"):
        run_study([], out, learners={"Prior": DummyClassifier(strategy="uniform")})


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: np.empty(2**58), "out of memory"),
        (lambda _, values: np.full(len(values), np.nan), "between 0 and 1"),
    ],
)
def test_a_failed_fit_is_reported_and_tried_again(out, add_learner, fault, message):
    add_learner("Faulty", fault)
    with pytest.warns(UserWarning, match=f"4 fits failed. The first: Faulty on liver at 20%, repeat 1: .*{message}"):
        study = run_study("liver", out, learners="Faulty,C4.4", **WHOLE)
    assert (list(study.scores().learner), len(study.failures())) == (["C4.4"] * 4, 4)
    add_learner("Faulty", lambda _, values: np.zeros(len(values)))
    study = run_study([], out)
    assert (study.n_finished, study.failures()) == (8, [])


def test_a_learner_is_one_function_and_one_row(out, add_learner):
    add_learner("BaseRate", lambda training, values: np.full(len(values), training.labels.mean()))
    scores = run_study("liver", out, learners="BaseRate", train_sizes=[20], repeats=1).scores()
    assert scores.mse[0] == pytest.approx(145 / 345 * 200 / 345)


def test_a_metric_is_one_row_even_for_an_older_study(saved, monkeypatch):
    def mean(counts):
        return np.average(counts.probabilities, weights=counts.positives + counts.negatives)

    monkeypatch.setitem(METRICS, "mean_p", Measure("mean_p", "Mean p", True, "Added by a test.", mean))
    study = open_study(saved)
    assert study.scores().columns[-1] == "mean_p"
    run_study([], saved, repeats=3)
    study.refresh()
    assert study.n_finished == 12
    for fit in study.scores().itertuples():
        assert fit.mean_p == pytest.approx(study.refit(*fit[1:5])[1].probabilities.mean())


@pytest.mark.parametrize("test_size", [None, 25])
def test_refitting_gives_the_stored_scores_on_rows_that_all_learners_share(out, test_size):
    data = replace(load_dataset("hepatitis"), groups=np.arange(155) // 2)
    study = run_study(data, out, train_sizes=[40], repeats=2, seed=7, test_size=test_size)
    test_rows = set()
    for fit in study.scores().itertuples():
        rows = study.refit(*fit[1:5])[1]
        scores = score(rows.targets, rows.probabilities)
        assert scores == {name: getattr(fit, name) for name in scores}
        assert len(rows.rows) == fit.n_test
        test_rows.add((fit.repeat, *rows.rows))
        counts = study.counts(*fit[1:4])[fit.repeat - 1]
        assert list(counts.probabilities) == sorted(set(rows.probabilities))
        assert list(counts.positives) == [rows.targets[rows.probabilities == p].sum() for p in counts.probabilities]
    assert len(test_rows) == 2
    assert study.refit("hepatitis", "C4.5P", 40.0, 1)[0].predictor.leaves() == study.fits().leaves[0]
