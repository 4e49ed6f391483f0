"""`train`, `predict` with a saved model, and `update`."""

import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from petcore import fit, load_dataset, load_model, run_study
from petcore.cli import main
from petcore.report.exhibit import Selection
from petcore.report.model.formula import formula
from petcore.report.saved_selection import save_selection
from tests.importing.sample import CLEAN


@pytest.fixture
def petcore(tmp_path, monkeypatch, capsys, save):
    """Runs a command in a folder with table.csv, and gives its status and stderr."""
    monkeypatch.chdir(tmp_path)
    save(CLEAN)
    return lambda line: (main(shlex.split(line)), capsys.readouterr().err)


@pytest.fixture
def trained(petcore):
    assert petcore("train table.csv --learner RDTF --out m.petmodel")[0] == 0


def test_a_model_scores_without_its_table(petcore, tmp_path):
    data = load_dataset("table.csv", positive="no", ignore=["dose"])
    expected = fit("RDTF", data, seed=3).predict(data)
    petcore("train table.csv --learner RDTF --positive no --ignore dose --seed 3 --decide-at 0.6 --out m.petmodel")
    pd.read_csv("table.csv")[["seen", "ward", "age"]].to_csv("new.csv", index=False)
    (tmp_path / "table.csv").unlink()
    assert petcore("predict m.petmodel new.csv --explain --out scored.csv") == (0, "")
    scored = pd.read_csv("scored.csv", engine="pyarrow")  # which reads every digit
    assert list(scored)[3:] == ["probability", "decision", "base", "from_age", "from_ward", "from_seen"]
    assert scored["probability"].tolist() == expected.tolist()
    assert scored["decision"].tolist() == np.where(expected >= 0.6, "no", "yes").tolist()
    np.testing.assert_allclose(scored.loc[:, "base":].sum(axis=1), expected)


def test_a_model_from_a_study_keeps_its_choices_and_record(petcore, tmp_path):
    data = load_dataset("table.csv", ignore=["dose"])
    study = run_study([data], "s.petlab", learners=["C4.4", "RDTF"], train_sizes=[70], repeats=3, seed=5)
    (tmp_path / "table.csv").unlink()
    save_selection(study, Selection(threshold=0.3))
    assert petcore("train s.petlab --learner RDTF --out m.petmodel")[0] == 0
    model = load_model("m.petmodel")
    assert model.predict(data).tolist() == fit("RDTF", data, seed=5).predict(data).tolist()
    assert "dose" in " ".join(model.card.flags)
    auc = study.scores().groupby("learner")["auc"].mean()["RDTF"]
    assert f"AUC of {auc:.3f}" in model.card.record["Ranking"]
    assert (len(model.card.importance.rise), model.threshold) == (3, 0.3)
    assert "does not apply" in petcore("train s.petlab --learner RDTF --target ward --out n.petmodel")[1]


def test_inspect_prints_what_matters_and_the_odds_ratios(petcore, capsys):
    run_study(["liver"], "s.petlab", learners=["LogisticRegression"], train_sizes=[70], repeats=1)
    petcore("train s.petlab --learner LogisticRegression --out m.petmodel")
    assert main(["inspect", "m.petmodel"]) == 0
    printed, model = " ".join(capsys.readouterr().out.split()), load_model("m.petmodel")
    first, term = model.card.importance.frame(model.schema).iloc[0], formula(model, 1).table.frame.iloc[0]
    assert f"{first.feature} {first.importance:.4f} (" in printed
    assert f"{term.term} {term.odds_ratio:.2f} (" in printed
    assert "345 rows" in printed
    assert printed.count("not causes") == 1


def test_odd_rows_are_named_and_marked(petcore, trained, save):
    save("age,dose,ward,seen\n30,2,North,2023-05-01\n360,2,North,2023-05-01\n", "new.csv")
    assert "'age': it is out of range in 1 of 2 rows" in petcore("predict m.petmodel new.csv --out scored.csv")[1]
    assert pd.read_csv("scored.csv", na_filter=False)["unusual"].tolist() == ["", "age: out of range"]


def test_threshold_is_never_taken_for_a_decision(petcore, trained, save):
    status, message = petcore("predict m.petmodel table.csv --threshold 0.167 --out scored.csv")
    assert (status, "--decide-at 0.167" in message) == (2, True)
    save("x,share\n" + "".join(f"{row % 17},{row / 100}\n" for row in range(60)), "shares.csv")
    status, message = petcore(
        "predict shares.csv shares.csv --learner C4.4 --target share --threshold 0.167 --out scored.csv"
    )
    assert (status, "--threshold defines the outcome" in message) == (0, True)
    assert "decision" not in pd.read_csv("scored.csv")


def test_the_offers_for_rows_with_outcomes_work(petcore):
    random = np.random.default_rng(0)
    for name, shift in (("here.csv", 0), ("there.csv", -1)):
        x = random.normal(size=600).round(3)
        died = random.random(600) < 1 / (1 + np.exp(-shift - x))
        pd.DataFrame({"x": x, "died": np.where(died, "yes", "no")}).to_csv(name, index=False)
    petcore("train here.csv --learner LogisticRegression --positive yes --out m.petmodel")
    *_, validate, update = petcore("predict m.petmodel there.csv --out scored.csv")[1].splitlines()
    assert [petcore(line.removeprefix("  petcore"))[0] for line in (validate, update)] == [0, 0]
    assert "auc" in pd.read_csv("validation/validation.csv")["measure"].tolist()

    scored = pd.read_csv("scored.csv")
    logits = np.log(scored[["probability"]] / (1 - scored[["probability"]]))
    expected = sm.Logit(scored["died"] == "yes", sm.add_constant(logits)).fit(disp=False).predict()
    new = load_model("m-updated.petmodel")
    np.testing.assert_allclose(new.predict(scored), expected, atol=1e-5)
    assert "600 rows of there.csv" in new.card.updates[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict cut.petmodel table.csv --out new.csv", "is damaged"),
        ("predict text.petmodel table.csv --out new.csv", "is not a PET Lab model"),
        ("predict none.petmodel table.csv --out new.csv", "There is no model"),
        ("predict table.csv table.csv --out new.csv", "give --learner"),
        ("predict m.petmodel table.csv --learner C4.4 --out new.csv", "trained already"),
        ("predict m.petmodel table.csv --out table.csv", "is an input"),
        ("predict m.petmodel table.csv --out m.petmodel --overwrite", "written as CSV"),
        ("train table.csv --learner C4.4 --out m.petmodel", "already exists"),
        ("train table.csv --learner C4.4 --out table.csv --overwrite", "ends in .petmodel"),
        ("train table.csv --learner Bayes --out new.petmodel", "Bayes cannot be saved"),
        ("update m.petmodel bare.csv --out new.petmodel", "lacks the outcome"),
        ("update m.petmodel table.csv --out m.petmodel", "is an input"),
    ],
)
def test_a_refusal_is_one_message_and_changes_nothing(petcore, trained, save, install, tmp_path, line, cause):
    install()
    save((tmp_path / "m.petmodel").read_bytes()[:-100], "cut.petmodel")
    save(CLEAN, "text.petmodel")
    save("age,dose,ward,seen\n30,2,North,2023-05-01\n", "bare.csv")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    status, message = petcore(line)
    assert (status, len(message.splitlines())) == (2, 1)
    assert cause in message
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before
