"""Study format 1, as 1.0.0 wrote it. It is only read, and nothing here may change."""

import sqlite3

from petcore.designs.design import Design
from petcore.designs.random_split import RandomSplit

VERSION = 1

_KEY = "dataset INTEGER, learner INTEGER, train_percent REAL, repeat INTEGER"
_KEY_NAMES = "dataset, learner, train_percent, repeat"
_NUMBERS = (
    *("mse", "cross_entropy", "error", "calibration", "refinement", "resolution", "auc", "aulc", "precision"),
    *("cross_entropy_clipped", "leaves", "seconds", "unreached_share", "predicted_positives", "fell_back"),
)
TABLES = (
    "CREATE TABLE plan (program TEXT, seed INTEGER, repeats INTEGER, test_percent REAL)",
    "CREATE TABLE sizes (train_percent REAL PRIMARY KEY)",
    "CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT UNIQUE, fingerprint TEXT, description TEXT, cells BLOB)",
    "CREATE TABLE learners (id INTEGER PRIMARY KEY, name TEXT UNIQUE, identity TEXT)",
    f"CREATE TABLE fits (id INTEGER PRIMARY KEY, {_KEY}, n_train INTEGER, n_test INTEGER, "
    f"{', '.join(f'{name} REAL' for name in _NUMBERS)}, checksum INTEGER, UNIQUE ({_KEY_NAMES}))",
    "CREATE TABLE counts (fit INTEGER PRIMARY KEY, packed BLOB)",
    f"CREATE TABLE failures ({_KEY}, message TEXT, PRIMARY KEY ({_KEY_NAMES}))",
)

# These give the rows of format 2's tables: every fit is in fold 1, and no predictions or choices were kept.
FITS = f"SELECT id, {_KEY_NAMES}, 1 AS fold, n_train, n_test, {', '.join(_NUMBERS)}, checksum FROM fits"
FAILURES = f"SELECT {_KEY_NAMES}, 1 AS fold, message FROM failures"
PREDICTIONS = "SELECT 0 AS fit, NULL AS packed WHERE 0"
CHOICES = "SELECT NULL AS name, NULL AS value WHERE 0"


def read_design(connection: sqlite3.Connection) -> Design:
    ((test_percent,),) = connection.execute("SELECT test_percent FROM plan")
    return RandomSplit(test_percent)
