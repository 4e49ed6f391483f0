"""Seeded tables with what converters get wrong, and models of every kind on them."""

import warnings
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from petcore import fit, load_dataset, load_model
from petcore.importing.second_table import SecondTable
from petcore.learners.registry import BUILT_IN
from petcore.models.model import Model
from petcore.models.updated import Updated
from petcore.standalone.predictors import lower
from tests.models.test_formats import FIXTURES

NAME = "=1+1 \"</script>'; -- {0} é"
LABELS = ["O'Neil", "=2*3", "</script><b>", "a*", "A?", "12", "naïve\\"]
FORMULAS = [
    "bmi = round(kg / m ** 2, 1)",
    "heavy = kg > 70.1 and (smokes or not m <= 1.7)",
    "size = band(kg, 60.1, 80.3)",
    "waited = seen - '2019-12-30'",
    "season = month(seen) + year(seen) / 100",
    "kind = if(ward in ('north', 'east'), ward, coalesce(smokes, 'other'))",
    "mixed = min(log(m - 1.6), sqrt(kg - 60), 0) + max(exp(m), log10(kg)) / floor(abs(m - 1.7) * 20) + missing(m)",
    "root = (m - 1.7) ** 0.5 * smokes + (ward != 'south')",
    "kg = kg * 2.2",
]


def table(seed, n_rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "dose": random.normal(size=n_rows).round(1),  # tenths, none of which is a float32
            NAME: random.lognormal(0, 3, n_rows),
            "large": 2.0**24 + random.integers(-40, 40, n_rows),  # an odd one is midway between two float32
            "whole": random.integers(0, 5, n_rows).astype(float),
            "label": random.choice(LABELS, n_rows, p=[0.3, 0.3, 0.2, 0.1, 0.05, 0.03, 0.02]),
            "side": random.choice(["left", "right", "both"], n_rows),
            "flag": random.choice(["yes", "no"], n_rows),
        }
    )
    pair = frame["label"].isin(LABELS[::2]) ^ (frame["side"] == "left")
    risk = frame["dose"] + np.log(frame[NAME]) / 3 + (frame["large"] - 2**24) / 30 + 4 * pair - 2
    frame["y"] = np.where(risk + random.logistic(size=n_rows) > 0, "ill", "well")
    frame["grade"] = np.array(["low", "mid", "top"])[np.digitize(risk + random.normal(size=n_rows), [-1, 1])]
    return _with_gaps(frame, ["dose", "label", "whole"], random).assign(whole=lambda f: f["whole"].fillna(-999))


def clinic(seed, n_rows):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "kg": random.choice([55.5, 60.1, 70.1, 70.2, 80.3, 91.7, 100], n_rows),
            "m": random.normal(1.7, 0.1, n_rows).round(2),
            "seen": pd.Timestamp("2019-12-25") + pd.to_timedelta(random.integers(0, 500, n_rows), unit="D"),
            "ward": random.choice(["north", "south", "east"], n_rows),
            "smokes": random.choice(["yes", "no"], n_rows),
        }
    )
    frame["y"] = np.where(frame["kg"] / frame["m"] ** 2 + random.normal(0, 5, n_rows) > 26, "ill", "well")
    return _with_gaps(frame, list(frame)[:-1], random)


def _with_gaps(frame, columns, random):
    return frame.assign(**{name: frame[name].mask(random.random(len(frame)) < 0.12) for name in columns})


@dataclass(frozen=True)
class Example:
    model: Model
    rows: pd.DataFrame  # the model's inputs, in order
    expected: np.ndarray  # (n_rows, n_outputs)


_SETTINGS = {"PETForest": "[trees=6]", "RandomForest": "[trees=4]", "GradientBoosting": "[trees=8]"}
_SETTINGS |= dict.fromkeys(("baggedFullC4.5", "baggedC4.4", "RDTH", "RDTF"), "[trees=4]")
LEARNERS = [name + _SETTINGS.get(name, "") for name in BUILT_IN]
EXAMPLES = [
    *LEARNERS,
    "C4.4[recalibrate=isotonic]",
    "LogisticRegression[recalibrate=sigmoid]",
    "LogisticRegression[knots=4;penalty=none]",
    "ShrunkTree[leaves=6]",
    "updated C4.5P",
    "classes C4.4",
    "classes LogisticRegression",
    "derived LogisticRegression",
    "derived ShrunkTree",
    *(f"format-1 {name}" for name in ("blend", "boosting", "regression", "tree")),
]


@cache
def example(name, seed=None, n_rows=300):
    seed = EXAMPLES.index(name) if seed is None else seed
    kind, _, learner = name.rpartition(" ")
    with warnings.catch_warnings(action="ignore"):
        if kind == "format-1":
            model, rows = load_model(FIXTURES / kind / f"{learner}.petmodel"), pd.read_csv(FIXTURES / kind / "rows.csv")
        elif kind == "derived":
            data = load_dataset(clinic(seed, n_rows), target="y", positive="ill", derive=FORMULAS, ignore=["m"])
            model, rows = fit(learner, data), clinic(seed + 100, 50)
        else:
            choices = {"target": "grade", "all_classes": True, "ignore": ["y"]}
            choices = choices if kind == "classes" else {"target": "y", "positive": "ill", "ignore": ["grade"]}
            model = fit(learner, load_dataset(table(seed, n_rows), missing=["-999"], **choices), seed=seed)
            rows = _awkward_rows(model, table(seed + 100, 50), np.random.default_rng(seed))
        if kind == "updated":
            model = replace(model, predictor=Updated(model.predictor, -0.4, 0.8, 1e-3), threshold=0.3)
        rows = rows[[column.name for column in lower(model).inputs]]
        expected = model.predict(SecondTable(rows, model.schema).data)
    return Example(model, rows, expected.reshape(len(rows), -1))


def _awkward_rows(model, rows, random):
    """Half of the numbers lie at a cut: on the float32 at either side, on its short decimal, or midway."""
    form = lower(model)
    for each in [each for each in form.steps if each.kind == "trees"][:2]:
        for at, tested in enumerate(each.arguments):
            while tested.kind != "number" and tested.arguments:
                tested = tested.arguments[-1 if tested.kind != "if" or tested.arguments[0].kind == "gap" else 1]
            cuts = each.data["high"][(each.data["input"] == at) & (abs(each.data["high"]) < 1e30)]
            if tested.kind == "number" and len(cuts):
                cuts = random.choice(cuts, len(rows) // 2)
                sides = [cuts + sign * abs(cuts) * 1e-12 for sign in (-1, 1)]
                ways = [*sides, *np.float32(sides), np.float32(sides[0]).astype(str).astype(float)]
                name = form.inputs[tested.data].name
                rows.loc[random.permutation(len(rows))[: len(cuts)], name] = np.choose(
                    random.integers(5, size=len(cuts)), ways
                )
    rows = _with_gaps(rows, list(rows), random)
    rows.loc[::7, "label"], rows.loc[::11, "side"], rows.loc[3] = "never seen", "neither", np.nan
    return rows
