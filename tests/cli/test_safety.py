"""No input is replaced, no scratch file outlives a command, and what is shared holds no cell's text."""

import os
import shlex
import signal
import zipfile

import pytest

from petcore.cli import main
from petcore.files import command_line
from petcore.models import score_file
from tests.clinic import clinic


@pytest.fixture
def petcore(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    clinic(200).drop(columns="p_old").to_csv("own.csv", index=False)
    clinic(200, seed=1).to_csv("validation.csv", index=False)
    assert main(shlex.split("train own.csv --learner LogisticRegression --out m.petmodel")) == 0
    return lambda line: (main(shlex.split(line)), "".join(capsys.readouterr()))


@pytest.mark.parametrize(
    "line",
    [
        "validate validation.csv --scores p_old --out .",
        "validate validation.csv --scores p_old --out . --overwrite",
        "predict own.csv validation.csv --learner LogisticRegression --out own.csv --overwrite",
        "predict m.petmodel validation.csv --out ./validation.csv --overwrite",
        "predict m.petmodel validation.csv --out link.csv --overwrite",
        "update m.petmodel validation.csv --out m.petmodel --overwrite",
    ],
)
def test_an_input_is_never_replaced(petcore, tmp_path, line):
    os.link("validation.csv", "link.csv")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, said = petcore(line)
    assert status == 2 and "is an input" in said and "--overwrite" not in said
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["o.sav", "o.dta", "o.rds", "o.csv.gz"])
def test_csv_is_not_written_under_another_formats_name(petcore, name):
    assert petcore(f"predict m.petmodel validation.csv --out {name}")[0] == 2


def test_a_terminated_command_leaves_no_rows_behind(petcore, tmp_path, monkeypatch):
    def terminated(*_):
        assert list(tmp_path.glob(".*.part"))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(score_file, "map_batches", terminated)
    assert petcore("predict m.petmodel validation.csv --out o.csv")[0] == 130
    assert sorted(file.name for file in tmp_path.iterdir()) == ["m.petmodel", "own.csv", "validation.csv"]


def test_a_stray_cell_reaches_no_shared_file_but_its_finding_does(petcore, tmp_path):
    rows = clinic(200).drop(columns="p_old").astype({"marker": object})
    rows.loc[7, "marker"] = "ask Mrs Example 555-0100"
    rows.to_csv("stray.csv", index=False)
    status, answer = petcore(
        "run stray.csv --folds 3 --learners LogisticRegression --train-sizes 100 --repeats 1 --out s.petlab"
    )
    assert status == 0
    for line in ("train s.petlab --learner LogisticRegression --out s.petmodel", "export s.petlab r --report-only"):
        assert petcore(line)[0] == 0
    texts = [(tmp_path / "r" / "report.html").read_text(), petcore("inspect s.petmodel")[1]]
    for file, member in (("s.petmodel", "model.json"), ("r/report.docx", "word/document.xml")):
        with zipfile.ZipFile(file) as archive:
            texts.append(archive.read(member).decode())
    assert not any("Mrs Example" in text for text in texts)
    assert all("1 cell" in " ".join(text.split()) for text in (answer, *texts))
    assert petcore("predict s.petmodel stray.csv --out o.csv")[0] == 0


@pytest.mark.parametrize(("dead", "alive"), [("+ve", "-ve"), ("1", "0"), ("it's over", "no $ign")])
def test_the_advised_commands_run(petcore, dead, alive):
    for seed, name in enumerate(("a.csv", "b c.csv")):
        clinic(200, seed).drop(columns="p_old").replace({"yes": dead, "no": alive}).to_csv(name, index=False)
    petcore(
        shlex.join(
            ["train", "a.csv", f"--positive={dead}", "--where", "age > 35", "--learner", "C4.4", "--out", "a.petmodel"]
        )
    )
    *_, judge, adapt = petcore("predict a.petmodel 'b c.csv' --out o.csv")[1].splitlines()
    results = [petcore(line.removeprefix("  petcore")) for line in (judge, adapt)]
    rows = clinic(200, 1).query("age > 35")
    assert [status for status, _ in results] == [0, 0]
    assert f"{len(rows)} rows of b c.csv, {(rows.died == 'yes').sum()} of them positive" in results[1][1]


def test_commands_are_quoted_as_cmd_exe_needs():
    words = ["petcore", "my file.csv", "RDTF[trees=5;depth=2]", "a > 1 & b != 'x'", "--test=a b"]
    assert command_line(words) == 'petcore "my file.csv" "RDTF[trees=5;depth=2]" "a > 1 & b != \'x\'" "--test=a b"'
    assert shlex.split(command_line(words)) == words
