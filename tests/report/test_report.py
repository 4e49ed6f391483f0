"""The report's numbers against the tables themselves, and its words against a journal's."""

import re
import shlex
from io import BytesIO

import docx
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from petcore import analyse, load_dataset, open_study, run_study
from petcore.cli import main
from petcore.errors import PetError
from petcore.report.commands import commands
from petcore.report.contents import report
from petcore.report.document import Document, Figure, Paragraph, Section, TableBlock
from petcore.report.exhibit import Selection
from petcore.report.export.word import to_word
from petcore.report.saved_selection import save_labels, save_selection
from tests.clinic import clinic


def table(n_rows, seed):
    random, rows = np.random.default_rng(seed), clinic(n_rows, seed).drop(columns=["admitted", "hospital"])
    rows = rows.assign(grade=random.integers(1, 4, n_rows), size=random.choice(["20-50", "<=20", ">50"], n_rows))
    return rows.assign(sex=rows["sex"].mask(rows.index == 7, "Jo Bloggs"), age=rows["age"].mask(rows.index < 2, 20))


HERE, ELSEWHERE, ABROAD = table(400, 0), table(250, 1), table(150, 2)
ADULTS = HERE[2:], ELSEWHERE[2:], ABROAD[2:]
CHOSEN = Selection(learner="LogisticRegression", threshold=0.2)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for name, rows in {"here": HERE, "elsewhere": ELSEWHERE, "abroad": ABROAD}.items():
        rows.to_csv(folder / f"{name}.csv", index=False)
    options = {"learners": ["LogisticRegression", "ShrunkTree"], "train_sizes": [100], "repeats": 1, "folds": 3}
    options |= {"scores": ["p_old"], "subgroups": ["sex"]}
    data = load_dataset(folder / "here.csv", scores=["p_old"], where="age >= 30", label={"sex": "Sex"})
    tests = [folder / "elsewhere.csv", folder / "abroad.csv"]
    return run_study(data, folder / "s.petlab", test=tests, **options)


@pytest.fixture(scope="module")
def document(study):
    return report(study, CHOSEN)


def blocks(document, kind):
    return [block for section in document.sections for block in section.blocks if type(block) is kind]


def rows_of(document, caption):
    found = next(block for block in blocks(document, TableBlock) if block.caption.startswith(caption))
    return {row[0].strip(): list(row[1:]) for row in found.rows}


def test_the_rows_are_counted_and_described_as_they_are(document):
    flow, described = rows_of(document, "Flow"), rows_of(document, "Characteristics")
    assert flow["Observations"] == ["Development", "External validation 1", "External validation 2"]
    assert (flow["Available"], flow["Not meeting age >= 30"]) == (["400", "250", "150"], ["2", "2", "2"])
    assert flow["With the event"] == [str((rows["died"] == "yes").sum()) for rows in ADULTS]
    quartiles = [rows["age"].quantile([0.5, 0.25, 0.75]) for rows in ADULTS]
    assert described["age"] == ["{:.3g} ({:.3g} to {:.3g})".format(*each) for each in quartiles]
    assert described["2"] == [f"{(rows['grade'] == 2).sum()} ({(rows['grade'] == 2).mean():.1%})" for rows in ADULTS]
    assert list(described)[-4:] == ["size", "<=20", "20-50", ">50"]


def test_the_validations_stand_side_by_side(study, document):
    found = rows_of(document, "Performance of LogisticRegression")
    assert found[""] == ["Internal validation", "External validation 1", "External validation 2"]
    assert found["Observations evaluated"] == ["398", "248", "148"]
    at_threshold = rows_of(document, "Classification by LogisticRegression at a risk threshold of 20.0%")
    for place, design in enumerate(study.designs):
        rows = study.predictions("here", "LogisticRegression", design)
        auc = np.mean([roc_auc_score(fold["label"], fold["probability"]) for _, fold in rows.groupby("fold")])
        assert found["AUC"][place].startswith(f"{auc:.3f}")
        assert at_threshold["False negatives"][place] == str(rows.query("probability < 0.2")["label"].sum())


def test_a_score_is_compared_and_the_methods_say_who_chose(study, document):
    auc = roc_auc_score(ADULTS[2]["died"] == "yes", ADULTS[2]["p_old"])
    assert rows_of(document, "Performance of all models")["p_old"][0].startswith(f"{auc:.3f}")
    text, by_default = (" ".join(p.text for p in blocks(d, Paragraph)) for d in (document, report(study, Selection())))
    assert "The authors chose to report LogisticRegression" in text and "20.0% was set by the authors" in text
    assert "lowest Brier score in internal validation" in by_default and "was not prespecified" in by_default


def test_the_methods_spell_positive_labels_as_the_table_does(tmp_path):
    rows = HERE.assign(died=np.resize(["cut and bruise", "burn", "unhurt"], len(HERE))).drop(columns="p_old")
    data = load_dataset(rows, target="died", positive=["cut and bruise", "burn"])
    study = run_study(data, tmp_path / "s.petlab", learners="C4.4", train_sizes=100, repeats=1, folds=2)
    assert any("died was cut and bruise or burn" in p.text for p in blocks(report(study, Selection()), Paragraph))


def test_it_holds_no_file_name_command_or_rare_category(document):
    captions = [block.caption for kind in (TableBlock, Figure) for block in blocks(document, kind)]
    assert not [caption for caption in captions if re.search(r"\b(here|elsewhere|abroad|csv)\b", caption)]
    assert not re.search(r"petcore |Bloggs|\byou\b", str(document))


def test_its_commands_repeat_the_study(study, monkeypatch):
    monkeypatch.chdir(study.path.parent)
    assert [main(shlex.split(line)[1:]) for line in commands(study)] == [0, 0, 0]
    assert open_study("repeated.petlab").scores().equals(study.scores())


def test_labels_are_edited_and_kept_and_reach_every_table(study, tmp_path):
    study.file.save_copy(tmp_path / "s.petlab", overwrite=False)
    edits = {"label": {"MARKER": "Lactate"}, "unit": {"marker": "mmol/L"}, "order": {"sex": ["M", "F"]}}
    save_labels(edited := open_study(tmp_path / "s.petlab"), **edits, event="death")
    save_selection(edited, CHOSEN)
    edited = open_study(tmp_path / "s.petlab")
    document = report(edited, CHOSEN)
    assert document.title.endswith("for death")
    assert "Lactate (mmol/L)" in rows_of(document, "Characteristics")
    assert "Lactate (mmol/L)" in blocks(document, Figure)[-1].chart.panels[0].y.ticks.values()
    for design in edited.designs:
        assert list(analyse(edited, "subgroups", design=design)["subgroup"]) == ["All", "Sex: M", "Sex: F"]
    assert analyse(edited, "tree")["test"][1].startswith("Lactate (mmol/L) ≤ ")
    with pytest.raises(PetError, match="marker"):
        edited.relabel(label={"markr": "Lactate"})


def test_a_table_too_wide_for_the_page_is_continued_and_not_squeezed():
    rows = [["Model", *(f"Measure {n}" for n in range(12))], ["A", *["0.2097\n(-0.1234 to 0.3456)"] * 12]]
    word = docx.Document(BytesIO(to_word(Document("", [Section("", [TableBlock(rows, "Wide")])]))))
    assert [cell.text for each in word.tables for cell in each.rows[0].cells[1:]] == rows[0][1:]
    for each in word.tables:
        assert sum(column.width.mm for column in each.columns) < 170.1
        assert min(column.width.mm for column in list(each.columns)[1:]) > 33  # that interval, in DejaVu at 8.5 points
