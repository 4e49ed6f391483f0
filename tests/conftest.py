import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from petcore.learners.registry import plug_ins

BAYES = "from sklearn.naive_bayes import GaussianNB as make"

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The reference folder beside the checkout, which holds files that may not be redistributed."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference folder ../shared is not beside this checkout")
    return folder


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and returns its path."""

    def write(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package with one plug-in learner on the path, in the place of the last one. Returns its folder."""
    folder = tmp_path / "site"

    def install(code=BAYES, entry="Bayes = more_learners:make", version="1.0"):
        about = folder / "more_learners.dist-info"
        about.mkdir(parents=True, exist_ok=True)
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: more-learners\nVersion: {version}\n")
        (about / "entry_points.txt").write_text(f"[petlab.learners]\n{entry}\n")
        (folder / "more_learners.py").write_text(code)
        monkeypatch.syspath_prepend(folder)
        forget()
        return folder

    def forget():
        sys.modules.pop("more_learners", None)
        plug_ins.cache_clear()

    yield install
    forget()
