import numpy as np
import pandas as pd
import pytest

from petcore.analysis.grid import Grid
from petcore.analysis.noise import noise_effect
from petcore.analysis.paper import GROUPS, claims, published_figures, weigh
from petcore.evaluation.registry import METRICS, PAPER_METRICS

LEARNERS = GROUPS["single trees"] + GROUPS["ensembles"]
AGREES = np.arange(1.0, 11)
MIXED = AGREES * np.tile([1, -1], 5)


@pytest.mark.parametrize(
    ("margins", "verdict"),
    [
        ([AGREES, AGREES], "holds"),
        ([AGREES, -AGREES], "does not hold"),
        ([AGREES, MIXED], "cannot tell"),
        ([AGREES[:5]], "cannot tell"),
        ([AGREES, AGREES * np.nan], "cannot tell"),
    ],
)
def test_verdicts(margins, verdict):
    assert weigh({f"comparison {i}": margin for i, margin in enumerate(margins)})[0] == verdict


def test_claims_follow_a_planted_order(grid_of):
    losses = np.random.default_rng(0).normal(0.5, 0.001, (14, 12, 2, 1))
    losses[:, 8:] -= 0.1  # ensembles are better,
    losses[:, LEARNERS.index("RDTH")] -= 0.05  # RDTH most of all,
    losses[:, :, 1] -= 0.02  # and all gain from more data
    scores = {metric: 1 - losses if METRICS[metric].higher_is_better else losses for metric in PAPER_METRICS}
    table = claims(grid_of(sizes=(10.0, 80.0), learners=LEARNERS, **scores))
    verdicts = {statement.split(".")[0]: verdict for statement, verdict in table[["statement", "verdict"]].to_numpy()}
    assert {verdicts[n] for n in ("1", "7", "8d")} == {"holds"}
    assert {verdicts[n] for n in ("2", "3", "8b", "8c")} == {"does not hold"}
    assert verdicts["4"] == "cannot tell"


def test_figures_are_judged_against_their_margins_and_only_when_asked(grid_of):
    grid = grid_of(learners=LEARNERS, **dict.fromkeys(PAPER_METRICS, np.full((2, 12, 1, 1), 0.09)))
    assert list(published_figures(grid, judge=True)["verdict"][:2]) == ["within margin", "outside margin"]
    unjudged = published_figures(grid, judge=False)
    assert set(unjudged["verdict"]) == {"not judged"}
    assert unjudged["ours"][0] == 0.09


def test_noise_effect_pairs_the_first_and_last_size():
    rows = [
        (
            f"noise-{level}",
            "CFT.LC.UP",
            size,
            repeat,
            size,
            100 - size,
            size / 100,
            size / (1000 + 100 * level) + repeat,
        )
        for level in (10, 0)
        for size in (10.0, 40.0, 80.0)
        for repeat in (1, 2)
    ]
    names = ["dataset", "learner", "train_percent", "repeat", "n_train", "n_test", "unreached_share", "calibration"]
    table = noise_effect(
        Grid.of(pd.DataFrame(rows, columns=names).assign(fold=1), ["noise-10", "noise-0"], ["CFT.LC.UP"]), "CFT.LC.UP"
    )
    expected = np.array([[0, 0.7, 0.07], [10, 0.7, 0.035]])
    assert table[["noise_percent", "unreached_change", "calibration_change"]].to_numpy() == pytest.approx(expected)
