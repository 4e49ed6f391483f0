"""The report's numbers against the table itself."""

from io import BytesIO

import docx
import pytest
from sklearn.metrics import roc_auc_score

from petcore import run_study
from petcore.report.contents import report
from petcore.report.exhibit import Selection
from petcore.report.export.word import to_word
from tests.clinic import clinic

HERE, ELSEWHERE = clinic(400), clinic(250, seed=1)
OPTIONS = {"learners": ["LogisticRegression", "ShrunkTree"], "train_sizes": [100], "repeats": 2, "scores": ["p_old"]}


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    HERE.to_csv(folder / "here.csv", index=False)
    ELSEWHERE.to_csv(folder / "elsewhere.csv", index=False)
    study = run_study(folder / "here.csv", folder / "s.petlab", test=folder / "elsewhere.csv", **OPTIONS)
    return report(study, Selection(learner="LogisticRegression", threshold=0.2))


@pytest.fixture(scope="module")
def word(document):
    return docx.Document(BytesIO(to_word(document)))


def rows_of(table):
    return {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in table.rows}


def test_the_rows_are_counted_and_described_as_they_are(word):
    flow, described = map(rows_of, word.tables[:2])
    deaths = [(table["died"] == "yes").sum() for table in (HERE, ELSEWHERE)]
    assert (flow["Trained on"], flow["Tested on"]) == (["400", str(deaths[0])], ["250", str(deaths[1])])
    assert described["Rows"] == ["400", "250"]
    assert described["died = yes"] == [f"{deaths[0]} ({deaths[0] / 400:.1%})", f"{deaths[1]} ({deaths[1] / 250:.1%})"]
    quartiles = [table["age"].quantile([0.5, 0.25, 0.75]) for table in (HERE, ELSEWHERE)]
    assert described["age"] == ["{:.3g} ({:.3g} to {:.3g})".format(*each) for each in quartiles]


def test_one_model_and_threshold_hold_throughout(word):
    died = ELSEWHERE["died"] == "yes"
    measures, _, at_threshold = map(rows_of, word.tables[2:5])
    assert measures["p_old"][0].startswith(f"{roc_auc_score(died, ELSEWHERE['p_old']):.3f}")
    assert at_threshold["p_old"][0].startswith(f"{(ELSEWHERE['p_old'][died] >= 0.2).mean():.3f}")
    captions = [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == "Caption"]
    assert not any("ShrunkTree" in caption for caption in captions)
    assert any("LogisticRegression at a threshold of 20.0%" in caption for caption in captions)


def test_the_methods_say_who_chose(word):
    assert "The authors chose which model to report. The authors set the threshold." in "".join(
        paragraph.text for paragraph in word.paragraphs
    )
