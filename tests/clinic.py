"""A made-up table with times, sites, subgroups and an outside score."""

import numpy as np
import pandas as pd
from scipy.special import expit


def clinic(n_rows=600, seed=0, turned=None):
    """The outcome follows `marker`. Where `turned` is true of a row, it follows it the other way."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "marker": random.normal(size=n_rows).round(3),
            "age": random.integers(30, 90, n_rows),
            "sex": random.choice(["F", "M"], n_rows),
            "hospital": random.choice(["North", "South", "East", "West"], n_rows),
            "admitted": pd.date_range("2020-01-01", periods=n_rows),
        }
    )
    logits = 2.5 * rows["marker"] * (np.where(turned(rows), -1, 1) if turned else 1) - 0.5
    died = np.where(random.random(n_rows) < expit(logits), "yes", "no")
    return rows.assign(p_old=expit(rows["marker"] + random.normal(size=n_rows)).round(4), died=died)


def unscored(*arguments, **options):
    """The same without its outside score, about which the reader would ask."""
    return clinic(*arguments, **options).drop(columns="p_old")
