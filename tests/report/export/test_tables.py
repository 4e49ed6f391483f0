import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from petcore.report.exhibit import Table
from petcore.report.export.tables import to_csv, to_latex

NAMES = ["=1+1", "50% & $x_{", "<b>", "[a]--\\b~^#", 'a,"b"\nc']
TABLE = Table(
    pd.DataFrame({"learner": NAMES, "mse": [1 / 3, np.inf, np.nan, -0.25, 1e-7]}),
    {"mse": "MSE ↓"},
    marks={(0, "mse"): "best", (3, "mse"): "behind"},
)


def test_csv_keeps_every_digit_and_runs_no_formula():
    read = pd.read_csv(io.StringIO(to_csv(TABLE)))
    assert list(read["learner"]) == ["'=1+1", *NAMES[1:]]
    assert read["mse"].equals(TABLE.frame["mse"])


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_latex_compiles_and_prints_names_as_they_are(tmp_path):
    (tmp_path / "t.tex").write_text(to_latex(TABLE), encoding="utf-8")
    preamble = r"\documentclass{article}\usepackage{booktabs}"
    (tmp_path / "main.tex").write_text(preamble + r"\begin{document}\input{t}\end{document}")
    subprocess.run(["pdflatex", "-halt-on-error", "main"], cwd=tmp_path, check=True, capture_output=True, input=b"")
    printed = subprocess.check_output(["pdftotext", "-layout", "main.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    assert [text for text in ("=1+1", "50% & $x", "<b>", "[a]--\\b", "0.3333", "∞") if text not in printed] == []


def test_latex_marks_the_best_and_those_clearly_behind():
    assert r"\textbf{0.3333}" in to_latex(TABLE)
    assert r"\textit{$-$0.2500}" in to_latex(TABLE)
