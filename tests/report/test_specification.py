"""A model that can be printed: a regression's settings, equation and points, and a small tree."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from petcore import fit, load_dataset, load_model
from petcore.models.outline import outline, rules
from petcore.models.updated import Updated
from petcore.report.model.formula import specification

pytestmark = pytest.mark.filterwarnings("ignore:Column")


def patients(n_rows, seed=0, gaps=True):
    random = np.random.default_rng(seed)
    age, dose = random.normal(60, 12, n_rows).round(), random.gamma(2, 1, n_rows).round(1)
    ward = random.choice(["east", "north", "south"], n_rows, p=[0.5, 0.3, 0.2])
    risk = ((age - 60) / 12) ** 2 * 0.6 + 0.5 * dose + (ward == "south") - 2.5
    frame = pd.DataFrame({"age": age, "dose": dose, "ward": ward, "died": 1 * (risk > random.logistic(size=n_rows))})
    return frame.assign(age=frame["age"].mask(gaps & (random.random(n_rows) < 0.1)))


def data_of(frame, **choices):
    return load_dataset(frame, target="died", positive="1", **choices)


def exhibits(model):
    return {exhibit.title.split(" of ")[0]: exhibit for exhibit in specification(model, 100)}


def harrell(x, knots):
    *inner, before, last = knots

    def cube(knot):
        return np.maximum(x - knot, 0) ** 3

    return [x, *(cube(t) - (cube(before) * (last - t) - cube(last) * (before - t)) / (last - before) for t in inner)]


def test_splines_without_a_penalty_are_the_maximum_likelihood_fit_of_harrells_terms(tmp_path):
    frame = patients(800, gaps=False)
    fit("LogisticRegression[knots=4;penalty=none]", data_of(frame)).save(tmp_path / "m.petmodel")
    model = load_model(tmp_path / "m.petmodel")
    age, dose = model.core.numbers.values()

    def terms(rows):
        wards = [rows["ward"] == ward for ward in ("north", "south")]
        splines = [*harrell(rows["age"], age.knots), *harrell(rows["dose"], dose.knots)]
        return np.column_stack([np.ones(len(rows)), *splines, *wards]).astype(float)

    peer = sm.Logit(frame["died"], terms(frame)).fit(disp=False)
    np.testing.assert_allclose(age.knots, np.quantile(frame["age"], [0.05, 0.35, 0.65, 0.95]), atol=1)
    far = frame.assign(age=frame["age"] * 2 - 60)
    np.testing.assert_allclose(model.predict(far), peer.predict(terms(far)), atol=1e-5)
    at_knot, at_median = terms(frame[:2].assign(age=[age.knots[0], age.median], dose=1.0, ward="east"))
    contrast, first = peer.t_test(at_knot - at_median), exhibits(model)["Odds ratios"].table.frame.iloc[0]
    assert first["term"] == f"age of {age.knots[0]:g}, against {age.median:g}"
    assert (first["log_odds"], first["error"]) == pytest.approx((contrast.effect.item(), contrast.sd.item()), rel=1e-3)


def test_splines_find_a_bend_and_leave_a_column_of_few_values_straight():
    train, test = (patients(1500, seed).assign(old=lambda rows: rows["dose"].clip(0, 3).round()) for seed in (0, 1))
    straight, bent = (fit(f"LogisticRegression{setting}", data_of(train)) for setting in ("", "[knots=4]"))
    errors = [np.mean((model.predict(test) - test["died"]) ** 2) for model in (straight, bent)]
    assert errors[1] < 0.95 * errors[0]
    assert [len(term.knots) for term in bent.core.numbers.values()] == [4, 4, 0]


def test_cross_validation_chooses_a_strong_penalty_for_noise_and_a_weak_one_for_signal():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(200, 20))).add_prefix("x").assign(died=random.integers(2, size=200))
    signal = noise.assign(died=1 * (noise.iloc[:, :20].sum(axis=1) > random.logistic(size=200)))
    strong, weak = (fit("LogisticRegression[penalty=cv]", data_of(rows)).core.strength for rows in (noise, signal))
    assert strong >= 30 and weak <= 3


def test_separation_without_a_penalty_is_named():
    frame = patients(300).assign(died=lambda rows: rows["died"].where(rows["ward"] != "south", 1))
    assert (
        "separate the classes"
        in exhibits(fit("LogisticRegression[penalty=none]", data_of(frame)))["Odds ratios"].caption
    )


def lines_by_predictor(table):
    frame = table.frame.set_axis(table.frame.columns.str.lower(), axis=1)
    return frame.groupby(frame["predictor"].replace("", None).ffill())


@pytest.mark.parametrize("settings", ["", "[knots=5]"])
def test_the_printed_equation_gives_the_models_probabilities(settings):
    model = fit(f"LogisticRegression{settings}", data_of(patients(600)))
    model = replace(model, predictor=Updated(model.predictor, -0.5, 0.8, 1e-9))
    rows, printed = patients(40, seed=1), exhibits(model)["Equation"]
    rows.loc[:3, ["dose", "ward"]], total = np.nan, np.zeros(len(rows))
    for (name, lines), at in product(lines_by_predictor(printed.table), range(len(rows))):
        x = rows.assign(Intercept=1)[name][at]
        for term, coefficient in zip(lines["term"], lines["coefficient"].astype(float), strict=True):
            code = re.sub(r"x is (\w+)", r"x == '\1'", term).replace("−", "-").replace("³", "**3")
            total[at] += 0 if pd.isna(x) else coefficient * eval(code, {"x": x})
        total[at] += float(lines["missing"].iloc[0]) if pd.isna(x) else 0
    assert "the final log odds are -0.5 + 0.8 × ln(p / (1 − p))" in printed.answer[0]
    np.testing.assert_allclose(1 / (1 + np.exp(0.5 - 0.8 * total)), model.predict(rows), atol=1e-5)


@pytest.mark.parametrize("settings", ["", "[knots=4;recalibrate=sigmoid]"])
def test_adding_up_the_printed_points_costs_what_the_table_says(settings):
    frame = patients(600)
    model = fit(f"LogisticRegression{settings}", data_of(frame))
    shown, totals = exhibits(model), np.zeros(len(frame), int)
    for name, lines in lines_by_predictor(shown["Points"].table):
        cells, n_matches = frame[name], np.zeros(len(frame), int)
        for value, points in zip(lines["value"], lines["points"], strict=True):
            if value == "missing" or name == "ward":
                holds = cells.isna() if value == "missing" else cells.isin(value.split(", "))
            else:
                low, high = (
                    re.sub("≥ (.*)", r"\1 to inf", re.sub("^< ", "-inf to ", value)).replace("< ", "").split(" to ")
                )
                holds = cells.between(float(low), float(high), inclusive="left")
            totals, n_matches = totals + points * holds, n_matches + holds
        assert (n_matches == 1).all()
    risks = {}
    for span, risk in shown["Probability"].table.frame.to_numpy():
        ends = list(map(int, span.split(" to ")))
        risks |= dict.fromkeys(range(ends[0], ends[-1] + 1), float(risk.strip("<> %")))
    miss = np.abs(totals.map(risks) - 100 * model.predict(frame)).mean()
    assert miss == pytest.approx(float(re.search(r"by ([\d.]+) percentage", shown["Points"].answer[0])[1]), abs=0.1)
    assert miss < 4


def test_a_column_of_two_values_is_printed_as_those_values():
    frame = patients(600).assign(older=lambda rows: 1 * (rows["dose"] > 1)).drop(columns="dose")
    model = fit("LogisticRegression", data_of(frame))
    shown, ends = exhibits(model), model.predict(frame[:1].loc[[0, 0]].assign(older=[0, 1]))
    ratios = shown["Odds ratios"].table.frame.set_index("term")["odds_ratio"]
    assert ratios["older of 1, against 0"] == pytest.approx(np.divide(*(ends / (1 - ends))[::-1]))
    assert list(lines_by_predictor(shown["Points"].table).get_group("older")["value"]) == ["0", "1"]


def test_the_equation_defines_the_derived_predictors_and_not_the_outcome():
    derive = ["decades = age / 10", "both = decades * dose", "dead = died == 1"]
    data = load_dataset(patients(200), target="dead", positive="1", derive=derive, ignore=["decades"])
    text = exhibits(fit("LogisticRegression", data))["Equation"].answer[0]
    assert "Derived columns: decades = age / 10; both = decades * dose." in text


def test_a_tree_is_cut_back_to_its_best_top():
    data = data_of(patients(400))
    nodes = outline(fit("ShrunkTree[depth=4]", data))

    def tops(at):
        """The leaves and the squared error of every way to cut the tree below a node."""
        node, below = nodes[at], [place for place, node in enumerate(nodes) if node.parent == at]
        alone = (1, node.positives * node.negatives / max(node.positives + node.negatives, 1e-9))
        return [alone, *(np.sum(way, axis=0) for way in product(*map(tops, below)) if below)]

    for most in (2, 4, 7):
        leaves = [leaf for _, leaf in rules(outline(fit(f"ShrunkTree[depth=4;leaves={most}]", data)))]
        error = sum(leaf.positives * leaf.negatives / max(leaf.positives + leaf.negatives, 1e-9) for leaf in leaves)
        assert len(leaves) <= most
        assert error == pytest.approx(min(error for n_leaves, error in tops(0) if n_leaves <= most))


def test_a_large_tree_comes_with_a_small_one_and_its_cost(tmp_path):
    data = data_of(patients(1500))
    large, small = specification(fit("C4.4", data), 500)
    assert len(small.table.frame) <= 12 < 24 < len(large.table.frame)
    assert re.search(r"cross-validation its Brier score was 0\.\d{4}, against 0\.\d{4} for C4\.4", small.answer[0])
    model = fit("ShrunkTree[leaves=12]", data)
    model.save(tmp_path / "m.petmodel")
    assert (load_model(tmp_path / "m.petmodel").predict(data) == model.predict(data)).all()
    assert specification(fit("RDTF[trees=2]", data), 500) == []


def test_a_rule_of_a_few_rows_is_printed_without_their_outcomes():
    model = fit("C4.4", data_of(patients(1500)))
    sizes = np.array([round(leaf.positives + leaf.negatives) for _, leaf in rules(outline(model))])
    table = specification(model, 500)[0].table.frame
    assert table["positives"].isna().sum() == np.isin(sizes, range(1, 10)).sum() > 0
    assert not table["rows"].dropna().between(1, 9).any()
