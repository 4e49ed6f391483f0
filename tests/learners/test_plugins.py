"""Learners from other packages. The fixture `install` puts a real distribution on the path."""

import sys
from dataclasses import replace

import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import GaussianNB

import petcore
from petcore.cli import main
from petcore.data.schema import UNSEEN
from petcore.learners.registry import all_learners
from petcore.report.export.folder import export_study
from tests.learners.made_up import mixed

SMALL = {"train_sizes": [50], "repeats": 2}


def test_a_plug_in_scores_as_its_classifier_does(install, tmp_path):
    install()
    study = petcore.run_study("liver", tmp_path / "s.petlab", learners=["bayes", ("Mine", GaussianNB())], **SMALL)
    scores = study.scores().groupby("learner")["mse"].agg(list)
    assert scores["Bayes"] == scores["Mine"]


def test_it_is_listed_without_being_imported(install, capsys):
    install()
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    assert "Bayes               From the package more-learners 1.0." in capsys.readouterr().out
    assert "more_learners" not in sys.modules


@pytest.mark.parametrize(
    "code",
    ["import absent_library", "raise SystemExit(3)", "def make(): return 7", "def make(): return 1 / 0", "make ="],
)
def test_a_broken_plug_in_costs_one_warning(install, tmp_path, code):
    install(code)
    with pytest.warns(UserWarning, match="The plug-in Bayes cannot be run: more_learners") as warned:
        study = petcore.run_study("liver", tmp_path / "s.petlab", learners="Bayes,C4.4", **SMALL)
    assert (len(warned), study.plan.learners, study.n_finished) == (1, ("C4.4",), 2)
    with pytest.raises(petcore.PetError, match="cannot be run"):
        petcore.run_study("liver", tmp_path / "alone.petlab", learners="Bayes")
    with pytest.raises(petcore.PetError, match="cannot be run"):
        petcore.fit("Bayes", petcore.load_dataset("liver"))


@pytest.mark.parametrize("entry", ["c4.4 = more_learners:make", "A,B = more_learners:make", "Odd = more_learners"])
def test_an_unusable_entry_is_left_out(install, entry):
    install(entry=entry)
    with pytest.warns(UserWarning, match="is left out") as warned:
        learners = all_learners()
    assert len(warned) == 1 and not any("more-learners" in spec.description for spec in learners.values())


@pytest.mark.parametrize("later", [{"code": "raise RuntimeError"}, {"entry": ""}], ids=["broken", "removed"])
def test_its_study_opens_exports_and_continues_without_it(install, tmp_path, later):
    install()
    scores = petcore.run_study("liver", tmp_path / "s.petlab", learners="Bayes,C4.4", **SMALL).scores()
    install(**later)
    study = petcore.open_study(tmp_path / "s.petlab")
    assert study.scores().equals(scores)
    export_study(study, tmp_path / "out", dpi=50)
    with pytest.warns(UserWarning, match="Bayes") as warned:
        wider = petcore.run_study([], study.path, repeats=3)
    assert (len(warned), wider.scores().learner.value_counts().to_dict()) == (1, {"C4.4": 3, "Bayes": 2})


def test_a_new_version_gets_its_own_curve(install, tmp_path):
    install()
    petcore.run_study("liver", tmp_path / "s.petlab", learners="Bayes", **SMALL)
    install(version="1.1")
    with pytest.warns(UserWarning, match="keep their fits"):
        assert petcore.run_study([], tmp_path / "s.petlab").plan.learners == ("Bayes (revision 1.0)", "Bayes")


def test_a_classifier_from_python_may_have_a_plug_ins_name(install, tmp_path):
    install()
    petcore.run_study("liver", tmp_path / "s.petlab", learners=[("Bayes", GaussianNB(var_smoothing=1))], **SMALL)
    with pytest.warns(UserWarning, match="keep their fits"):
        assert petcore.run_study([], tmp_path / "s.petlab", repeats=3).n_finished == 2


@pytest.mark.parametrize("name", ["LightGBM", "XGBoost", "CatBoost"])
def test_a_peer_takes_gaps_odd_names_and_new_categories(name):
    pytest.importorskip(name.lower(), reason="the peers extra is not installed")
    train, test = mixed(200), mixed(300, seed=1)
    schema = replace(train.schema, features=tuple(replace(f, name=f'[{f.name}]: "<,') for f in train.features))
    model, test = petcore.fit(name, replace(train, schema=schema)), replace(test, schema=schema)
    probabilities = model.predict(test)
    assert petcore.score(test.labels, probabilities)["auc"] > 0.7
    unseen = replace(test, values=test.values * [1, 1, 1, 0] + [0, 0, 0, UNSEEN])
    assert_allclose(model.predict(unseen).mean(), probabilities.mean(), atol=0.05)
