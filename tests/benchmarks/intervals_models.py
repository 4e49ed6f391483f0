"""How often what is said of a model is true: its odds ratios, its reasons, the forecast and Riley's range."""

import tempfile
from copy import copy
from pathlib import Path

import numpy as np

import petcore
from petcore.analysis.sample_size import riley_rows, rows_to_develop
from petcore.logistic.log_odds import sigmoid
from tests.learners.made_up import dataset

REGRESSION = "LogisticRegression"


def drawn(random, values, logits, n_categories=None, groups=None):
    return dataset(values, random.random(len(logits)) < sigmoid(logits), n_categories, groups)


def linear(random, n_rows, strength=1.0):
    x = random.normal(size=(n_rows, 10))
    return drawn(random, x, -1.5 + strength * x[:, :4] @ [0.5, 0.4, 0.3, 0.2])


def with_an_interaction(random, n_rows):
    x = random.normal(size=(n_rows, 8))
    return drawn(random, x, -1.2 + 0.9 * x[:, 0] + x[:, 1] * (x[:, 2] > 0) + 0.7 * np.sin(2 * x[:, 3]))


def close_columns(random):
    x = random.normal(size=(1500, 1)) * 0.95**0.5 + random.normal(size=(1500, 3)) * 0.05**0.5
    return drawn(random, x, -3 + 3 * (x[:, 0] - x[:, 1]) + 0.3 * x[:, 2])


def rare_exposure(random, n_rows):
    exposed = random.random(n_rows) < 0.05
    return drawn(random, np.column_stack([exposed, random.normal(size=n_rows)]), -2.2 + np.log(10) * exposed, [2, 0])


def people(random, sizes, within=False):
    """Each has a risk of their own. The exposure, of a person or of a row, has no effect."""
    person = np.repeat(np.arange(len(sizes)), sizes)
    exposed = random.random(len(person)) < 0.4 if within else person % 5 < 2
    values = np.column_stack([exposed, random.normal(size=len(person))])
    return drawn(random, values, -1 + random.normal(0, 2, len(sizes))[person], groups=person)


def odds_ratios(n_tables=1000):
    cases = {
        "A number among ten, 500 rows": (lambda random: linear(random, 500), 0.5),
        "Columns correlated at 0.95, 1,500 rows": (close_columns, 3),
        "5% exposed, 800 rows": (lambda random: rare_exposure(random, 800), np.log(10)),
        "5% exposed, 300 rows": (lambda random: rare_exposure(random, 300), np.log(10)),
        "100 groups of 8 rows": (lambda random: people(random, [8] * 100), 0),
        "The same, exposed row by row": (lambda random: people(random, [8] * 100, within=True), 0),
        "20 groups of 10 to 86 rows": (lambda random: people(random, range(10, 90, 4)), 0),
    }
    print("| Odds ratio of | Events | True | Median found | 95% interval covers |\n|---|--:|--:|--:|--:|")
    for name, (draw, truth) in cases.items():
        random, found = np.random.default_rng(0), []
        for _ in range(n_tables):
            data = draw(random)
            fitted = petcore.fit(REGRESSION, data).core
            if fitted.categories:
                estimate, error = fitted.categories[0].logits[1], fitted.categories[0].errors[1]
            else:
                estimate, error = fitted.numbers[0].slope, fitted.numbers[0].slope_error
            found.append((data.labels.sum(), estimate, abs(estimate - truth) <= fitted.critical_value * error))
        events, estimates, covered = np.transpose(found)
        ratios = f"{np.exp(truth):.2f} | {np.exp(np.median(estimates)):.2f}"
        print(f"| {name} | {events.mean():.0f} | {ratios} | {covered.mean():.1%} |")


def rileys_range(n_tables=500):
    print("\n| Rows | Events | Rows truly needed | Median range | 95% range holds them |\n|--:|--:|--:|--:|--:|")
    for n_rows, strength in ((300, 1), (500, 1), (2000, 1), (500, 2.5), (2000, 0.4)):
        random = np.random.default_rng(0)
        risks = sigmoid(-1.5 + strength * 0.54**0.5 * random.normal(size=1_000_000))
        share, entropy = risks.mean(), lambda p: -p * np.log(p) - (1 - p) * np.log(1 - p)
        truth = riley_rows(10, share, 1 - np.exp(-2 * (entropy(share) - entropy(risks).mean()))).least
        found = [rows_to_develop(linear(random, n_rows, strength)) for _ in range(n_tables)]
        fewest, most = np.transpose([(each.fewest, each.most) for each in found])
        held, usual = (
            np.mean((fewest <= truth) & (truth <= most)),
            f"{np.median(fewest):,.0f} to {np.median(most):,.0f}",
        )
        print(f"| {n_rows:,} | {n_rows * share:.0f} | {truth:,} | {usual} | {held:.1%} |")


def top_reasons(n_tables=20):
    """Against exact Shapley values with all the training rows as the reference."""
    random, found = np.random.default_rng(0), []
    for _ in range(n_tables):
        height, bmi, sbp = random.normal([170, 26, 135], [10, 3, 20], (3000, 3)).T
        dbp = 0.55 * sbp + random.normal(5, 4, 3000)
        logits = -3 + 0.25 * (bmi - 26) + 0.12 * (sbp - dbp - 56) - 0.05 * (sbp - 135)
        data = drawn(random, np.column_stack([height, bmi * height**2 / 1e4, sbp, dbp]), logits)
        model = petcore.fit(REGRESSION, data)
        exact = copy(model.explainer)
        exact.reference = data.values
        ours, theirs = (
            np.abs(each.contributions(data.values[:30])).argmax(axis=1) for each in (model.explainer, exact)
        )
        found.append((np.mean(ours == theirs), model.explainer.base, model.predict(data).mean()))
    print(
        "\nThe top reason agrees in {:.1%} of rows. The base is {:.2%}, and the mean risk {:.2%}.".format(
            *np.mean(found, 0)
        )
    )


def forecasts(n_tables=60):
    folds = {"folds": 5, "train_sizes": [10, 25, 50, 100], "repeats": 2}
    cases = (
        (REGRESSION, linear, 300, folds),
        (REGRESSION, with_an_interaction, 500, {"repeats": 10}),
        ("ShrunkTree", with_an_interaction, 500, folds),
        ("PETForest[trees=20]", with_an_interaction, 500, {"repeats": 10}),
    )
    print("\n| Learner | Rows | Times | Forecasts | True gain | Forecast | Its band covers | Score's band covers |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for learner, draw, n_rows, design in cases:
        random = np.random.default_rng(0)
        new = draw(random, 20_000)
        truths = {}
        for times, n_fits in ((1, 200), (2, 100), (5, 40)):
            models = (petcore.fit(learner, draw(random, n_rows * 4 // 5 * times)) for _ in range(n_fits))
            truths[times] = np.mean([np.mean((model.predict(new) - new.labels) ** 2) for model in models])
        found = []
        for _ in range(n_tables):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "s.petlab"
                study = petcore.run_study([draw(random, n_rows)], path, learners=[learner], jobs=1, **design)
                found.append(petcore.analyse(study, "forecast").query("kind == 'forecast'"))
        for place, times in enumerate((2, 5)):
            made, gain = [table.iloc[place] for table in found if len(table)], truths[1] - truths[times]
            gains = f"{gain:.4f} | {np.mean([row.gain for row in made]):.4f}"
            of_gain = np.mean([row.gain_low <= gain <= row.gain_high for row in made])
            of_score = np.mean([row.low <= truths[times] <= row.high for row in made])
            print(f"| `{learner}` | {n_rows} | {times} | {len(made)} | {gains} | {of_gain:.0%} | {of_score:.0%} |")


def main():
    odds_ratios()
    rileys_range()
    top_reasons()
    forecasts()
