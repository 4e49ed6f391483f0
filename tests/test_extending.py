"""A new learner or metric is one module and one row: here they are added to a copy of the package."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import petcore

LEARNER = """
import numpy as np
from petcore.learners.training import Predictor

class BaseRate(Predictor):
    def __init__(self, training):
        self.share = training.labels.mean()

    def predict(self, values, execution):
        return np.full(len(values), self.share)
"""
METRIC = """
def boldest(counts):
    return counts.probabilities[-1]
"""
SPEC = """
LearnerSpec(
    name="BaseRate", family="Naive",
    description="One number.",
    fit=LazyFunction("petcore.learners.builtin.added", "BaseRate")
),"""
ROWS = {
    "learners": ("_LATER = (", SPEC),
    "evaluation": ("\n)\nMETRICS", 'Measure("boldest", "Boldest", True, "The highest probability.", added.boldest),'),
}
SCRIPT = """
import sys
from petcore.cli import main
from petcore.report.exhibit import Selection
from petgui.content import study
from petgui.content.messages import StudyHandle
from petgui.pages.setup import LearnersCard
from petgui.state.form import Form
from types import SimpleNamespace
from pathlib import Path
from PySide6.QtWidgets import QApplication

assert main("run liver --learners BaseRate --train-sizes 40,80 --repeats 2 --out s.petlab".split()) == 0
assert main("export s.petlab out --dpi 50".split()) == 0
asked = StudyHandle(Path("s.petlab"), 0), Selection()
assert "boldest" in study.topic(*asked, "results").table.frame
assert "boldest" in [option.value for option in study.overview(*asked, "Compare", False).options["metric"]]
app, learners = QApplication(), LearnersCard(SimpleNamespace(form=Form(), switch=print))
learners.display()
assert any("BaseRate" in chips.buttons for chips in learners.groups.values())
"""


def test_a_new_learner_and_metric_reach_the_commands_the_exports_and_the_window(tmp_path, monkeypatch):
    package = shutil.copytree(Path(petcore.__file__).parent, tmp_path / "petcore")
    (package / "learners" / "builtin" / "added.py").write_text(LEARNER)
    (package / "evaluation" / "added.py").write_text(METRIC)
    for name, (place, row) in ROWS.items():
        table = package / name / "registry.py"
        text = table.read_text(encoding="utf-8").replace("import decomposition,", "import added, decomposition,")
        table.write_text(text.replace(place, row + place if name == "evaluation" else place + row), encoding="utf-8")

    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # the copy would compile every kernel again
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    ended = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert "BaseRate" in ended.stdout and "Boldest" in ended.stdout
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    np.testing.assert_allclose(scores["boldest"], 145 / 345, atol=1e-9)
    assert "Boldest" in (tmp_path / "out" / "tables" / "results.tex").read_text(encoding="utf-8")
