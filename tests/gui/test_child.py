import os
import runpy

import numpy as np
import pytest
from PySide6.QtCore import QThread

from petcore import load_dataset
from petgui.background.child import Child, await_children
from petgui.background.threads import QThreadExecutor


@pytest.fixture
def ask(qtbot):
    child = Child()

    def call(function, *arguments):
        replies = []
        child.call(function, *arguments, done=replies.append, failed=replies.append)
        qtbot.waitUntil(lambda: bool(replies), timeout=60_000)
        return replies[0]

    yield call
    child.close()
    await_children()


def test_a_large_data_set_arrives_whole_and_frozen(ask):
    data = ask(load_dataset, "adult")
    np.testing.assert_array_equal(data.values, load_dataset("adult").values)
    assert not data.values.flags.writeable


def test_a_child_that_dies_is_reported_and_replaced(ask):
    first = ask(os.getpid)
    assert "ended without an answer" in ask(os._exit, 1)
    assert ask(os.getpid) not in (first, os.getpid())


def test_a_cancelled_call_leaves_no_half_written_file(qtbot, save, tmp_path):
    script = f"""if True:
        from petcore.files import user_path, writing
        with writing(user_path({str(tmp_path / "out.csv")!r})) as scratch, scratch.open("wb", buffering=0) as file:
            file.write(b"half")
            while True: pass
    """
    child, path = Child(), save(script, "endless.py")
    child.call(runpy.run_path, str(path), done=print, failed=print)
    qtbot.waitUntil(lambda: any(map(os.path.getsize, tmp_path.glob(".*.part"))), timeout=60_000)
    child.cancel()
    await_children()
    assert not [*tmp_path.glob(".*.part"), *tmp_path.glob("out.csv")]


def test_a_worker_thread_has_more_stack_than_macos_would_give():
    with QThreadExecutor(1) as workers:
        assert workers.submit(lambda: QThread.currentThread().stackSize()).result() >= 8 * 2**20
