"""A real cluster of processes on loopback."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from petcore import PetError, open_study, run_study
from petcore.learners.training import new_cancel_flag
from petcore.study.execution.runner import run
from tests.clinic import clinic
from tests.learners.made_up import followed, mixed, sampled
from tests.study.writing import writer_for

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
from petcore.study.execution import cluster  # noqa: E402

# Dask leaves the sockets of killed workers and unanswered connections to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
LOOPBACK["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def silent():
    """The address of a port that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"


def test_weights_and_follow_up_travel_with_the_data(client, out, tmp_path):
    random = np.random.default_rng(0)
    data = followed(sampled(mixed(300), random.uniform(1, 5, 300)), random.random(300), random.integers(0, 3, 300), 0.5)
    options = {"learners": ["C4.4"], "repeats": 2, "train_sizes": [50]}
    remote = run_study([data], out, scheduler=client.scheduler.address, **options)
    assert remote.scores().equals(run_study([data], tmp_path / "local", **options).scores())


def test_scores_are_the_local_ones_and_data_travels_once(client, out, tmp_path):
    def count_arrivals():
        from petcore.data.dataset import Dataset

        restore, Dataset.arrivals = Dataset.__setstate__, []
        Dataset.__setstate__ = lambda data, state: Dataset.arrivals.append(state["name"]) or restore(data, state)

    def arrivals_and_cargo():
        from petcore.data.dataset import Dataset
        from petcore.study.cluster_worker import _leases

        return sorted(Dataset.arrivals), list(_leases)

    client.run(count_arrivals)
    remote = run_study(["liver", "hepatitis"], out, repeats=3, scheduler=client.scheduler.address)
    assert remote.scores().equals(run_study(["liver", "hepatitis"], tmp_path / "local", repeats=3).scores())
    assert list(client.run(arrivals_and_cargo).values()) == [(["hepatitis", "liver"], [])] * 2


@pytest.mark.parametrize("design", ["folds", "test", "split_by_time", "split_by_site"])
def test_every_design_gives_the_local_predictions(client, tmp_path, design):
    value = {"folds": 3, "test": clinic(100, seed=1), "split_by_time": "admitted", "split_by_site": "hospital"}[design]
    options = {design: value, "learners": "C4.4", "scores": "p_old", "train_sizes": [50, 100], "repeats": 2}
    remote = run_study(clinic(200), tmp_path / "remote", scheduler=client.scheduler.address, **options)
    local = run_study(clinic(200), tmp_path / "local", **options)
    assert remote.scores().equals(local.scores()) and set(local.scores()["learner"]) == {"C4.4", "p_old"}
    assert remote.predictions(*remote.plan.datasets, "C4.4").equals(local.predictions(*local.plan.datasets, "C4.4"))


def test_another_version_is_refused_at_the_start_or_when_it_joins(client, saved):
    def claim(version):
        import petcore.version

        petcore.version.VERSION = version

    address, worker = client.scheduler.address, list(client.nthreads())[:1]
    try:
        with writer_for(saved, repeats=3) as writer:
            reports = run(writer, cluster.on_cluster(address), new_cancel_flag())
            next(reports)
            client.run(claim, "0.1")
            with pytest.raises(PetError, match=r"has PET Lab 0\.1, and needs"):
                list(reports)
        client.run(claim, cluster.VERSION, workers=worker)
        with pytest.raises(PetError, match=r"has PET Lab 0\.1, and needs"):
            run_study([], saved, scheduler=address)
    finally:
        client.run(claim, cluster.VERSION)
    assert open_study(saved).n_finished == 8


def test_stop_ends_the_work_on_the_workers_too(client, out):
    def busy():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    cancel = new_cancel_flag()
    with writer_for(out, "adult", learners="baggedC4.4[trees=10000]") as writer:
        for _ in run(writer, cluster.on_cluster(client.scheduler.address), cancel):
            cancel[0] = cancel[0] or busy()
    deadline = time.monotonic() + 10  # each task would take minutes
    while busy():
        assert time.monotonic() < deadline


def test_a_killed_worker_costs_nothing(client, out, tmp_path):
    psutil = pytest.importorskip("psutil")
    workers, killed = client.run(os.getpid), False
    with writer_for(out, "liver", repeats=40) as writer:
        for progress in run(writer, cluster.on_cluster(client.scheduler.address), new_cancel_flag()):
            if not killed and 0 < progress.saved < progress.total:
                working = max(client.processing().items(), key=lambda item: len(item[1]))[0]
                psutil.Process(workers[working]).kill()
                killed = True
    assert killed
    assert open_study(out).scores().equals(run_study("liver", tmp_path / "local", repeats=40).scores())


def test_a_worker_that_cannot_be_reached_is_left_out(client, silent, out, tmp_path, monkeypatch):
    async def hidden():
        addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "contact_address": silent}
        return await distributed.Worker(client.scheduler.address, nthreads=4, **addresses)

    monkeypatch.setattr(cluster, "ANSWER_TIMEOUT", 1.5)
    worker = client.sync(hidden)
    try:
        with pytest.warns(UserWarning, match=f"do not answer: .*{silent}"):
            remote = run_study("liver", out, repeats=3, scheduler=client.scheduler.address)
    finally:
        client.sync(worker.close)
    assert remote.scores().equals(run_study("liver", tmp_path / "local", repeats=3).scores())


def test_a_client_that_dies_leaves_no_data_behind(client, out):
    def held():
        from petcore.study.cluster_worker import _leases

        return set(_leases)

    def leases():
        return set().union(*client.run(held).values())

    earlier = leases()  # a run that ended on a busy machine may have left one to expire
    script = f"""if True:
        import os, petcore
        from petcore.study.execution import cluster
        cluster.LEASE, cluster._Session.run = 3, lambda *_: os._exit(0)
        petcore.run_study("liver", {str(out)!r}, scheduler={client.scheduler.address!r})
    """
    subprocess.run([sys.executable, "-c", script], check=True)
    assert leases() - earlier
    deadline = time.monotonic() + 20
    while leases() - earlier:
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_data_that_has_expired_is_sent_again(client, out):
    def expire():
        from petcore.study.cluster_worker import _leases, end

        return [end(run) for run in list(_leases)]

    with writer_for(out, "liver", repeats=2) as writer:
        reports = run(writer, cluster.on_cluster(client.scheduler.address), new_cancel_flag())
        next(reports)
        assert any(client.run(expire).values())
        *_, last = reports
    assert last.saved == last.total


def test_an_unreachable_scheduler_is_refused_before_a_file_is_made(silent, out, monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT", 0.2)
    with pytest.raises(PetError, match=f"No Dask scheduler answers at {silent}"):
        run_study("liver", out, scheduler=silent)
    assert not out.exists()


def test_stop_cuts_connecting_short_and_leaves_no_thread(silent, saved, monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_TIMEOUT", 60)
    cancel = new_cancel_flag()
    with writer_for(saved, repeats=3) as writer, ThreadPoolExecutor() as pool:
        reports = pool.submit(list, run(writer, cluster.on_cluster(silent), cancel))
        time.sleep(0.2)
        cancel[0] = 1
        assert [progress.saved for progress in reports.result(20)] == [8]
    assert "cluster" not in [thread.name for thread in threading.enumerate()]


def test_a_scheduler_without_workers_is_named(out, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_TIMEOUT", 0.1)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as local, pytest.raises(PetError, match="has no workers"):
        run_study("liver", out, scheduler=local.scheduler_address)


def test_a_plug_in_runs_on_workers_that_have_it_and_fails_by_name_on_others(client, install, out, tmp_path):
    folder, options = install(), {"learners": "Bayes", "train_sizes": [50], "repeats": 2}
    with pytest.warns(UserWarning, match="2 fits failed.*more_learners failed to load"):
        run_study("liver", out, scheduler=client.scheduler.address, **options)
    client.run(lambda: __import__("sys").path.append(str(folder)))
    remote = run_study([], out, scheduler=client.scheduler.address)
    assert remote.scores().equals(run_study("liver", tmp_path / "local", **options).scores())


def test_a_lost_scheduler_keeps_the_finished_fits(client, out):
    """This ends the shared cluster, so it comes last."""
    with writer_for(out, "liver", repeats=1000) as writer:
        reports = run(writer, cluster.on_cluster(client.scheduler.address), new_cancel_flag())
        saved = next(progress.saved for progress in reports if progress.saved)
        local = client.cluster
        client.close()
        local.close()
        with pytest.raises(PetError, match="was lost"):
            list(reports)
    assert open_study(out).n_finished >= saved
