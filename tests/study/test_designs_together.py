"""Several designs in one study: each gives what it would alone, and no test table chooses the model."""

import pandas as pd
import pytest

from petcore import PetError, analyse, load_dataset, open_study, run_study
from petcore.report.exhibit import Selection
from petcore.report.export.folder import export_study
from petcore.report.saved_selection import saved_selection
from petcore.report.topics.registry import show
from tests.clinic import clinic, unscored

QUICK = {"learners": "C4.4,RDTF[trees=3]", "train_sizes": [50, 100], "repeats": 2}
JUDGED = {"scores": "p_old", "subgroups": "admitted"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for seed, name in enumerate(("own", "near", "far")):
        rows = clinic(160, seed)
        rows.assign(p_old=rows["p_old"] / 1.1).to_csv(folder / f"{name}.csv", index=False)  # with many digits
    return folder


@pytest.fixture(scope="module")
def designs(folder):
    return {
        "3 folds": {"folds": 3},
        "site: hospital": {"split_by_site": "hospital"},
        "time: admitted": {"split_by_time": "admitted"},
        "test: near.csv": {"test": folder / "near.csv"},
        "test: far.csv": {"test": folder / "far.csv"},
    }


@pytest.fixture(scope="module")
def together(folder, designs):
    options = {key: value for each in designs.values() for key, value in each.items()}
    options["test"] = [folder / "near.csv", folder / "far.csv"]
    return run_study(folder / "own.csv", folder / "together.petlab", **QUICK | JUDGED | options)


def test_each_design_gives_the_bits_that_it_would_alone(together, folder, designs):
    assert together.designs == tuple(designs)
    for number, (name, options) in enumerate(designs.items()):
        alone = run_study(folder / "own.csv", folder / f"{number}.petlab", **QUICK | JUDGED | options)
        assert together.scores().query("design == @name").reset_index(drop=True).equals(alone.scores())
        assert together.predictions("own", "C4.4", name).equals(alone.predictions("own", "C4.4"))
        assert together.under(name).descriptions["own"].schema.features == alone.dataset("own").features
        shown = analyse(together, "validation", design=name, learner="C4.4")
        pd.testing.assert_frame_equal(shown, analyse(alone, "validation", learner="C4.4"))


@pytest.mark.parametrize("names_the_file", [True, False])
def test_designs_may_be_added_later_in_any_order(together, folder, designs, out, names_the_file):
    for name in ("time: admitted", "test: near.csv", "site: hospital", "test: far.csv", "3 folds", "test: near.csv"):
        data = folder / "own.csv" if names_the_file or not out.exists() else []
        run_study(data, out, **QUICK | JUDGED | designs[name])
    assert open_study(out).scores().equals(together.scores())


def test_only_the_design_that_splits_by_a_column_goes_without_it(together):
    every = {"marker", "age", "sex", "hospital", "admitted"}
    lacking = [
        every - {each.name for each in together.under(name).dataset("own").features} for name in together.designs
    ]
    assert lacking == [set(), {"hospital"}, {"admitted"}, set(), set()]


def test_continuing_widens_the_designs_that_are_named_or_else_all(together, out):
    together.file.save_copy(out, overwrite=False)
    repeats = run_study([], out, folds=3, repeats=3).scores().groupby("design", sort=False)["repeat"].max()
    assert list(repeats) == [3, 2, 2, 2, 2]
    assert set(run_study([], out, repeats=4).scores().groupby("design")["repeat"].max()) == {4}


@pytest.mark.parametrize("own", [clinic(200).drop(columns="p_old"), clinic(200).assign(p_old=[0.5, None] * 100)])
def test_a_score_that_only_the_test_table_has_in_full_is_judged_there(out, own):
    with pytest.warns(UserWarning, match="data has no (usable )?column 'p_old'"):
        study = run_study(own, out, test=clinic(80, 1), folds=2, scores="p_old", **QUICK)
    assert set(study.scores().query("learner == 'p_old'")["design"]) == {"test: test table"}
    assert study.n_finished == study.n_fits


def test_a_test_table_that_has_changed_is_refused_and_frames_are_numbered(out, save):
    run_study(unscored(200), out, test=save(unscored(50, 1).to_csv(index=False)), **QUICK)
    with pytest.raises(PetError, match=r"other data under the name 'table\.csv'"):
        run_study([], out, test=save(unscored(50, 2).to_csv(index=False)))
    for seed in (3, 4, 3):
        study = run_study([], out, test=unscored(50, seed), repeats=1)
    assert study.designs == ("test: table.csv", "test: test table", "test: test table 2")


def test_the_model_is_chosen_internally_or_named_beforehand_and_never_by_the_test_table(tmp_path):
    """The test table follows the opposite rule, so there the weakest learner does best."""
    weak, strong = "RDTF[trees=30;depth=1]", "LogisticRegression"
    test = unscored(300, seed=1, turned=lambda rows: rows.index >= 0)

    def chosen(name, learners, **options):
        study = run_study(unscored(300), tmp_path / name, test=test, learners=learners, train_sizes=100, **options)
        external = study.under("test: test table")
        assert external.fits().groupby("learner")["mse"].mean().idxmin() == weak
        return show(external, "validation", saved_selection(study) if "model" in options else Selection())[0].learner

    assert chosen("internal", [weak, strong], folds=3, repeats=1) == strong
    assert chosen("first", [strong, weak], repeats=1) == strong
    assert chosen("named", [weak, strong], folds=3, repeats=1, model=weak) == weak


def test_an_export_has_every_design(out, tmp_path):
    options = {"learners": "C4.4", "train_sizes": 100, "repeats": 1, "folds": 3}
    study = run_study(unscored(200), out, test={"Oslo": unscored(90, 1)}, **options)
    export_study(study, folder := tmp_path / "export", dpi=72)
    means = pd.read_csv(folder / "summary.csv").set_index("design")["mse"]
    assert dict(means) == pytest.approx(dict(study.scores().groupby("design")["mse"].mean()))
    for home, design in (("designs/3 folds", "3 folds"), ("designs/test Oslo", "test: Oslo"), (".", "test: Oslo")):
        measures = pd.read_csv(folder / home / "validation.csv").query("score == 'C4.4' and measure == 'mse'")
        assert measures["estimate"].iloc[0] == pytest.approx(means[design])


@pytest.mark.parametrize("codes", [["1.1", "1.10", "1.2", "2.1"], [f"141790000{digit}" for digit in range(4)]], ids=str)
def test_sites_are_told_apart_as_they_were_typed_even_when_the_file_is_not_named_again(out, save, codes):
    file = save(clinic(200).drop(columns=["p_old", "hospital"]).assign(site=codes * 50).to_csv(index=False))
    run_study(load_dataset(file, target="died", use="site"), out, folds=2, **QUICK)
    by_site = run_study([], out, split_by_site="site", train_sizes=100, repeats=1).under("site: site")
    assert by_site.tested("table").with_role("site")["site"].feature.categories == tuple(codes)
