"""Kill a running study at random moments, and check that nothing is lost."""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from petcore import open_study, run_study
from tests.benchmarks.common import PETCORE, PETGUI, own_folders, print_header, print_row

KILLS = 50


@contextmanager
def running(command, path):
    """The process, which is killed at the block's end. Its stderr gets the progress bar, and so every report."""
    environment = os.environ | {"TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1", "TERM": "xterm", "COLUMNS": "120"}
    with path.with_suffix(".log").open("wb") as log:
        process = subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL, stderr=log, env=environment)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def reported(path):
    """The most fits that the program has called saved."""
    numbers = re.findall(rb"([\d,]+) of [\d,]+ fits saved", path.with_suffix(".log").read_bytes())
    return max((int(number.replace(b",", b"")) for number in numbers), default=0)


def wait_until(process, condition):
    deadline = time.monotonic() + 600
    while True:
        ended = process.poll() is not None
        if condition():
            return
        assert not ended and time.monotonic() < deadline, "the program ended or hung first"
        time.sleep(0.02)


def check_killed(path, n_reported, unbroken):
    """Assert that the study opens, holds what was reported, and continues to `unbroken`. Returns the fits it held."""
    study = open_study(path)
    assert study.n_finished >= n_reported, f"{n_reported} fits were reported, and {study.n_finished} kept"
    continued = run_study([], path)
    assert continued.scores().equals(unbroken.scores()), "the continued study differs from an unbroken one"
    assert len(study.file.fits().merge(continued.file.fits())) == study.n_finished, "a finished fit was made again"
    return study.n_finished


def run_unbroken(command, path):
    """The whole study, and the seconds from its file's appearance to its last fit."""
    with running([*command, path], path) as process:
        wait_until(process, path.exists)
        start, study = time.monotonic(), open_study(path)
        wait_until(process, lambda: study.refresh() or study.n_finished == study.n_fits)
        return study, time.monotonic() - start


def kill_and_check(command, path, delay, unbroken):
    """Whether the kill cut a commit short, and how many fits were kept."""
    with running([*command, path], path) as process:
        wait_until(process, path.exists)
        time.sleep(delay)
        seen = open_study(path).n_finished if random.random() < 0.5 else 0  # a window reports nothing on stderr
        if random.random() < 0.3:  # commits take little of the time, so aim at some
            deadline = time.monotonic() + 0.5
            while time.monotonic() < deadline and not Path(f"{path}-journal").exists():
                time.sleep(0.0002)
    in_commit = Path(f"{path}-journal").exists()
    return in_commit, check_killed(path, max(seen, reported(path)), unbroken)


def main():
    random.seed(0)
    print_header("Killed", "Kills, all passed", "Before the first save", "Between", "After the last", "In a commit")
    for name, program in (("petcore run", [*PETCORE, "run"]), ("petgui", PETGUI)):
        command = [*program, "--preset", "quick", "--out"]
        with tempfile.TemporaryDirectory() as folder, own_folders(folder):
            unbroken, seconds = run_unbroken(command, Path(folder, "unbroken.petlab"))
            paths = [Path(folder, f"{number}.petlab") for number in range(KILLS)]
            results = [kill_and_check(command, path, random.uniform(0, seconds), unbroken) for path in paths]
        in_commit, kept = zip(*results, strict=True)
        before, after = kept.count(0), kept.count(unbroken.n_finished)
        print_row(name, *map(str, (KILLS, before, KILLS - before - after, after, sum(in_commit))))
