"""PETBlend beside default CatBoost and other peers, on the tables of tables.toml and on one thread.

The peers take most of an hour, so their predictions and CPU times are kept in build/benchmarks, or in $PEER_CACHE.
"""

import os
import pickle
import time
from pathlib import Path

import numpy as np
import pandas as pd

import petcore
from petcore.learners.builtin import peers
from tests.benchmarks.common import KEPT
from tests.benchmarks.tables import splits

CACHE = Path(os.environ.get("PEER_CACHE", KEPT / "peers"))


def explainable_booster():
    """With 2 outer bags for the default 14, which would take hours."""
    from interpret.glassbox import ExplainableBoostingClassifier

    return peers.NativeCategories(ExplainableBoostingClassifier(outer_bags=2, n_jobs=1))


PEERS = {"CatBoost": peers.catboost, "LightGBM": peers.lightgbm, "XGBoost": peers.xgboost, "EBM": explainable_booster}


def as_frame(data):
    return pd.DataFrame(
        {
            place: pd.Categorical.from_codes(np.nan_to_num(cells, nan=-1).astype(int), range(n)) if n else cells
            for place, (cells, n) in enumerate(zip(data.values.T, data.n_categories, strict=True))
        }
    )


def fit_and_predict(learner, train, test):
    """The probabilities, and the CPU seconds. A peer is called directly, so that it pays for nothing of ours."""
    if learner in PEERS:
        peer, x, new_x = PEERS[learner](), as_frame(train), as_frame(test)
        start = time.process_time()
        return peer.fit(x, train.labels).predict_proba(new_x)[:, 1], time.process_time() - start
    start = time.process_time()
    return petcore.fit(learner, train).predict(test), time.process_time() - start


def results(learner, data, train_percent):
    """Those of `fit_and_predict`, for each split."""
    path = CACHE / f"{learner}-{data.name}-{train_percent}-{data.fingerprint[:8]}.pickle"
    if path.exists():
        return pickle.loads(path.read_bytes())
    found = [fit_and_predict(learner, *split) for split in splits(data, train_percent)]
    if learner in PEERS:
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(found))
    return found
