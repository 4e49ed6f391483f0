import html
import re
from dataclasses import replace

import docx
import pandas as pd
import pytest

from petcore import load_dataset, run_study
from petcore.data.dataset import Origin
from petcore.errors import PetError
from petcore.report.commands import commands
from petcore.report.exhibit import Selection
from petcore.report.export.folder import _clashes, _folder_names, _items, export_study


@pytest.fixture(scope="module")
def exported(awkward, tmp_path_factory):
    folder, steps = tmp_path_factory.mktemp("export") / "new", []
    return folder, export_study(awkward, folder, progress=lambda *step: steps.append(step), dpi=50), steps


def test_it_reports_what_it_wrote(awkward, exported):
    folder, written, steps = exported
    assert set(written) == {path for path in folder.rglob("[!.]*") if path.is_file()} == set(_clashes(awkward, folder))
    assert {"curves.pdf", "curves.svg", "curves.png", "results.tex", "tree.txt"} <= {path.name for path in written}
    assert steps == [(done + 1, len(steps)) for done in range(len(steps))]


def test_the_three_tables_agree_with_the_study(awkward, exported):
    scores, summary, bins = (pd.read_csv(exported[0] / f"{name}.csv") for name in ("scores", "summary", "reliability"))
    pd.testing.assert_frame_equal(scores.iloc[:, 1:], awkward.scores().iloc[:, 1:], check_dtype=False)
    assert set(scores["dataset"]) == {"'" + awkward.plan.datasets[0]}
    keys = ["learner", "train_percent"]
    means = scores.groupby(keys)[["mse", "n_test"]].mean()
    assert list(summary.set_index(keys)["mse"][means.index]) == pytest.approx(list(means["mse"]))
    assert list(bins.groupby(keys)["rows"].sum()) == pytest.approx(list(means["n_test"]))


def test_the_report_stands_alone_and_keeps_names_as_text(awkward, exported):
    page = (exported[0] / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "<i>" not in page
    assert page.count(" src=") == page.count(' src="data:') >= 3
    assert "BUPA" in page


def test_word_holds_what_the_html_does(exported):
    page, word = (exported[0] / "report.html").read_text(encoding="utf-8"), docx.Document(exported[0] / "report.docx")
    text = " ".join(html.unescape(re.sub("<[^>]+>", "", page)).split())
    others = [p.text for p in word.paragraphs if " ".join(p.text.split()) not in text]
    assert all(caption.endswith("(continued).") for caption in others)
    assert (len(word.inline_shapes), len(word.tables) - len(others)) == (page.count("<img"), page.count("<table"))


def test_one_clash_stops_it_before_anything_is_written(awkward, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(PetError, match=r"report\.html already exists"):
        export_study(awkward, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_file_in_the_folders_place_is_explained(awkward, tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(PetError, match="cannot be made"):
        export_study(awkward, tmp_path / "taken")


def test_each_data_set_gets_a_folder_of_its_own():
    folders = _folder_names(("a/b", "a_b", "A_B", "..", "=1+1", "数据"))
    assert list(folders.values()) == ["a_b", "a_b_", "A_B__", "_", "=1+1", "数据"]


def test_the_users_choices_reach_the_report_and_their_folders_do_not(tmp_path):
    (tmp_path / "Patients of Ward 9").mkdir()
    table = tmp_path / "Patients of Ward 9" / "rows.csv"
    table.write_text("x,y\n" + "".join(f"{x % 17},{'yes' if x % 17 + x % 5 * 3 > 17 else 'no'}\n" for x in range(60)))
    study = run_study(table, tmp_path / "s.petlab", learners="C4.4,C4.5P", train_sizes=[40, 80], repeats=2)
    chosen = Selection(false_negative_cost=5, train_percent=40, learner="C4.4", metric="auc")
    export_study(study, tmp_path / "out", selection=chosen, dpi=50)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "Classification by C4.4 at a risk threshold of 16.7%" in page
    assert "models were fitted to 40% of the development data" in page
    assert "Comparison by AUC" in (tmp_path / "out" / "figures" / "comparison.svg").read_text(encoding="utf-8")
    assert "petcore run rows.csv" in (tmp_path / "out" / "commands.txt").read_text(encoding="utf-8")
    assert "Ward 9" not in page and b"Ward 9" not in study.path.read_bytes()


@pytest.mark.parametrize("source", ["/home/someone/rows.csv", "C:\\Users\\someone\\rows.csv"])
def test_a_folder_that_an_older_study_holds_stays_out_of_the_command(tmp_path, source):
    data = replace(load_dataset("liver"), origin=Origin(source))
    study = run_study(data, tmp_path / "s.petlab", learners="C4.4", train_sizes=[50], repeats=1)
    assert commands(study)[0].startswith("petcore run rows.csv --learners")


def test_the_formats_that_are_asked_for_are_drawn_for_every_figure(awkward, exported, tmp_path):
    assert [path.suffix for path in exported[0].glob("figures/lift.*")] == [".svg"]
    paths = {path.name for item in _items(awkward, tmp_path, None, ["png"]) for path in item.paths.values()}
    assert {"lift.png", "roc.png", "curves.png", "curves.csv"} <= paths and not {"lift.svg", "curves.pdf"} & paths
    with pytest.raises(PetError, match="jpg"):
        export_study(awkward, tmp_path, figures=["jpg"])
