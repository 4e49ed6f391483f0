"""`petcore.validate` against R's packages, and against values worked out on paper."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from petcore import PetError, validate
from petcore.analysis.sample_size import riley_rows
from petcore.cli import main

KEY = ["score", "subgroup", "measure"]


@pytest.fixture(scope="module")
def stroke(shared):
    return shared / "validation-reference"


def assert_reference(found, stroke):
    expected = pd.read_csv(stroke / "reference.csv", index_col=KEY)[["estimate", "low", "high"]]
    found = found.set_index(KEY).loc[expected.index].where(expected.notna())
    np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_every_reference_value_from_python(stroke):
    rows = pd.read_csv(stroke / "validation.csv")
    assert_reference(validate(rows["died_14d"], rows[["p_small", "p_full"]], subgroups=rows[["sex"]]), stroke)


def test_every_reference_value_from_the_command_line(stroke, tmp_path, capsys):
    options = ["--target", "died_14d", "--scores", "p_small,p_full", "--subgroups", "sex", "--out", str(tmp_path)]
    assert main(["validate", str(stroke / "validation.csv"), *options]) == 0
    assert_reference(pd.read_csv(tmp_path / "validation.csv"), stroke)
    assert "p_full has an AUC of 0.825 (0.798 to 0.853)" in " ".join(capsys.readouterr().out.split())
    figures = {path.stem for path in tmp_path.glob("figures/*.pdf")}
    assert figures >= {"four-figures", "subgroups"}
    assert main(["validate", str(stroke / "validation.csv"), *options]) == 2  # nothing is replaced unasked


def test_a_large_table_of_nothing_but_a_score_and_an_outcome(tmp_path):
    random = np.random.default_rng(0)
    risks = random.random(6000)
    died = random.random(6000) < risks
    pd.DataFrame({"risk": risks, "died": died * 1}).to_csv(tmp_path / "rows.csv", index=False)
    assert main(["validate", str(tmp_path / "rows.csv"), "--scores", "risk", "--out", str(tmp_path / "out")]) == 0
    found = pd.read_csv(tmp_path / "out" / "validation.csv", index_col="measure")
    assert found.estimate["mse"] == pytest.approx(np.mean((risks - died) ** 2), rel=1e-5)


def test_rileys_sample_sizes(stroke):
    for case in pd.read_csv(stroke / "sample-size.csv").itertuples():
        rows = riley_rows(case.parameters, case.prevalence, case.cox_snell_r2)
        assert (*rows, rows.least) == (case.n_criterion_1, case.n_criterion_2, case.n_criterion_3, case.n_final)


def test_a_probability_at_the_threshold_is_flagged():
    table = validate([1, 1, 1, 0, 0, 0, 0, 0], {"p": [0.9, 0.2, 0.1, 0.2, 0.3, 0.1, 0.1, 0.1]}, thresholds=[0.2])
    found = table.set_index(["score", "measure"])["estimate"]
    expected = {"sensitivity": 2 / 3, "specificity": 3 / 5, "ppv": 2 / 4, "npv": 3 / 4, "flagged": 4 / 8}
    assert {name: found["p", f"{name}_0.2"] for name in expected} == pytest.approx(expected)
    assert found["p", "net_benefit_0.2"] == pytest.approx(2 / 8 - 2 / 8 / 4)
    assert found["treat_all", "net_benefit_0.2"] == pytest.approx(3 / 8 - 5 / 8 / 4)


def test_copies_of_a_row_in_one_group_add_no_evidence():
    random = np.random.default_rng(0)
    p = expit(random.normal(size=600))
    y, scores = random.random(600) < p, {"p": p, "q": p**2}
    copies, copied = np.repeat(np.arange(600), 4), {name: np.repeat(each, 4) for name, each in scores.items()}
    once, grouped, naive = (
        (table["high"] - table["low"]).to_numpy()[:6]
        for table in (validate(y, scores), validate(y[copies], copied, groups=copies), validate(y[copies], copied))
    )
    np.testing.assert_allclose(grouped, once, rtol=0.15)
    np.testing.assert_allclose(naive, once / 2, rtol=0.02)


def test_a_subgroup_of_one_class_keeps_what_is_defined_and_says_why():
    table = validate([0, 0, 0, 1, 0, 1], {"p": [0.1, 0.3, 0.4, 0.3, 0.2, 0.8]}, subgroups={"ward": list("aabbbb")})
    found = table.set_index(KEY)["estimate"]["p"]["ward=a"]
    assert np.isnan(found["auc"]) and found["mse"] == pytest.approx(0.05)
    assert any("ward=a" in note and "one class" in note for note in table.attrs["notes"])


@pytest.mark.parametrize(
    ("labels", "scores", "options", "cause"),
    [
        ([0, 2], {"p": [0.1, 0.2]}, {}, "0 or 1"),
        ([0, 1], {"p": [1, np.inf]}, {}, "the first is row 2"),
        ([0, 1], {"p": [0.1, None]}, {}, "the first is row 2"),
        ([0, 1], {"p": ["low", "high"]}, {}, "must be numbers"),
        ([0, 1], {"p": [0.1]}, {}, "one value for each of the 2 labels"),
        ([0, 1], [0.1, 0.2], {}, "by name"),
        ([0, 1], {"p": [0.1, 0.2]}, {"thresholds": [10]}, "above 0 and below 1"),
    ],
)
def test_bad_input_is_named(labels, scores, options, cause):
    with pytest.raises(PetError, match=cause):
        validate(labels, scores, **options)
