"""What `petcore validate` leaves on the disk."""

import re
import tempfile

import numpy as np
import pandas as pd
import pytest

from petcore.cli import main
from petcore.report.export import folder
from tests.clinic import clinic


@pytest.fixture
def validate(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "render", lambda exhibit, kinds, **_: dict.fromkeys(kinds, b"a figure"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))  # so that a scratch file there would fail
    rows = clinic(300)
    rows["ward"] = ["rare", *np.tile(["a\x1b[2J", "b"], 150)[1:]]
    rows.assign(crp=(rows["marker"] * 20 + 50).round()).to_csv(tmp_path / "rows.csv", index=False)

    def run(*options):
        return main(
            ["validate", str(tmp_path / "rows.csv"), "--target", "died", "--out", str(tmp_path / "v"), *options]
        )

    return run


def test_subgroups_that_are_tiny_or_oddly_named_and_then_a_run_without_them(validate, tmp_path):
    out = tmp_path / "v"
    assert validate("--scores", "p_old", "--subgroups", "ward") == 0
    listed = pd.read_csv(out / "tables/subgroups.csv", index_col="subgroup").index
    assert "ward: b" in listed and "ward: rare" not in listed
    long = pd.read_csv(out / "validation.csv", index_col="subgroup")["estimate"]
    assert long["ward=rare"].isna().all() and long["ward=b"].notna().any()
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "\x1b" not in page and "a\N{REPLACEMENT CHARACTER}[2J" in page
    assert "rare" not in re.sub("base64,[^>]*", "", page)
    assert page.partition("\N{EM SPACE}Other")[2].partition("</tr>")[0].count("%") == 1  # in all, and not by outcome

    mine = [out / "scores.csv", out / "figures/lift.png", out / "figures/subgroups.png"]
    for path in mine:
        path.write_text("mine")
    assert validate("--scores", "p_old", "--overwrite") == 0
    assert list(out.glob("*/subgroups.*")) == [mine[-1]] and all(path.read_text() == "mine" for path in mine)


def test_a_marker_at_a_cut_off(validate, tmp_path, capsys):
    assert validate("--scores", "crp", "--thresholds", "55", "--costs", "10,90") == 0
    rows, found = pd.read_csv(tmp_path / "rows.csv"), pd.read_csv(tmp_path / "v/tables/threshold.csv").iloc[0]
    flagged, died = rows["crp"] >= 55, rows["died"] == "yes"
    assert found.true_positives == (flagged & died).sum()
    assert found.cost == pytest.approx((10 * (flagged & ~died) + 90 * (~flagged & died)).mean())
    assert "judged as a raw marker" in " ".join(capsys.readouterr().out.split())
    assert not (tmp_path / "v/tables/calibration-curve.csv").exists()
