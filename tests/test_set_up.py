"""packaging/run, against stand-ins for the system's programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


@pytest.fixture
def run(tmp_path):
    """In a checkout that is already set up, on a Debian without Qt's libraries whose apt-get is locked."""
    scripts = {
        "system/dpkg-query": "echo installed bash",
        "system/apt-get": "echo Could not get lock >&2; exit 100",
        "system/sudo": 'exec "$@"',
        ".venv/bin/petgui": 'echo "window $1"; exit 7',
        ".venv/bin/petcore": 'echo "line $1"',
    }
    for name in ("system", "packaging", ".venv/bin"):
        (tmp_path / name).mkdir(parents=True)
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "system/env").symlink_to(shutil.which("env"))
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / ".venv/installed.toml").touch()
    script = shutil.copy(Path(__file__).parents[1] / "packaging/run", tmp_path / "packaging")
    options = {"env": os.environ | {"PATH": str(tmp_path / "system")}, "capture_output": True, "text": True}
    return lambda *command: subprocess.run([sys.executable, script, *command], **options)


def test_a_locked_apt_get_only_warns(run):
    ran = run("petgui", "a b")
    assert (ran.returncode, ran.stdout) == (7, "window a b\n")
    assert "Could not get lock" in ran.stderr
    assert "Going on without them" in ran.stderr


def test_the_command_line_asks_for_no_libraries(run):
    ran = run("petcore", "run")
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "line run\n", "")


def test_an_unknown_command_is_named(run):
    assert "no command 'petgiu'" in run("petgiu").stderr
