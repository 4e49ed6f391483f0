"""The paper's explanation of CFT's calibration, put to data with a known share of flipped labels.

It says that leaves which a row does not reach take more weight as trees grow, and that this hurts on clean data.
"""

import numpy as np
import pandas as pd

from petcore.analysis.grid import Grid, mean
from petcore.analysis.inference import corrected_mean
from petcore.data.synthetic import noise_percent


def noise_effect(grid: Grid, learner: str) -> pd.DataFrame:
    """For each level of noise, a CFT's unreached share and calibration at the first and last size.

    Each `_change` between the two is paired by repeat, and has a 95% interval from the corrected variance.
    """
    ends = grid.only(learners=[learner], train_percents=(grid.train_percents[0], grid.train_percents[-1]))
    table = {"noise_percent": np.array([noise_percent(name) for name in ends.datasets], dtype=float)}
    for name, column in (("unreached", "unreached_share"), ("calibration", "calibration")):
        first, last = ends[column][:, 0, 0], ends[column][:, 0, -1]
        change = corrected_mean(last - first, ends.test_ratio, (-1, 1))
        table |= {f"{name}_first": mean(first), f"{name}_last": mean(last), f"{name}_change": change.mean}
        table |= {f"{name}_low": change.low, f"{name}_high": change.high}
    return pd.DataFrame(table).sort_values("noise_percent", ignore_index=True)
