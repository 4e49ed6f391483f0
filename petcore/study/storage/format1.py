"""The study file's tables and checksums, which docs/study-format.md describes."""

import json
import sqlite3
import zlib

import numpy as np

APPLICATION_ID = 0x5045544C  # "PETL"
FORMAT_VERSION = 1
DECIMALS = 9

# A metric that is not listed here is worked out from the stored counts, so adding one needs no new format.
STORED_METRICS = (
    "mse",
    "cross_entropy",
    "error",
    "calibration",
    "refinement",
    "resolution",
    "auc",
    "aulc",
    "precision",
    "cross_entropy_clipped",
)
KEY = ("dataset", "learner", "train_percent", "repeat")
DETAILS = ("leaves", "seconds", "unreached_share", "predicted_positives", "fell_back")
FIT_COLUMNS = (*KEY, "n_train", "n_test", *STORED_METRICS, *DETAILS)

# A file's tables are compared with these letter for letter, so any change here is a new format.
_KEY = "dataset INTEGER, learner INTEGER, train_percent REAL, repeat INTEGER"
_NUMBERS = ", ".join(f"{name} REAL" for name in (*STORED_METRICS, *DETAILS))
TABLES = (
    "CREATE TABLE plan (program TEXT, seed INTEGER, repeats INTEGER, test_percent REAL)",
    "CREATE TABLE sizes (train_percent REAL PRIMARY KEY)",
    "CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT UNIQUE, fingerprint TEXT, description TEXT, cells BLOB)",
    "CREATE TABLE learners (id INTEGER PRIMARY KEY, name TEXT UNIQUE, identity TEXT)",
    f"CREATE TABLE fits (id INTEGER PRIMARY KEY, {_KEY}, n_train INTEGER, n_test INTEGER, {_NUMBERS}, "
    f"checksum INTEGER, UNIQUE ({', '.join(KEY)}))",
    "CREATE TABLE counts (fit INTEGER PRIMARY KEY, packed BLOB)",
    f"CREATE TABLE failures ({_KEY}, message TEXT, PRIMARY KEY ({', '.join(KEY)}))",
)
SEAL = "CREATE TABLE seal (checksum INTEGER)"  # optional


def fit_checksums(fits: np.ndarray) -> list[int]:
    """Of each line of FIT_COLUMNS, as float64. SQLite itself does not notice a changed number."""
    plain = np.where(np.isnan(fits), -np.inf, fits + 0.0).astype("<f8")  # NaN and 0 each have several forms
    return [zlib.crc32(line) for line in plain]


def plan_checksum(connection: sqlite3.Connection) -> int:
    """Of the plan, and of every name and description in it."""
    queries = (
        "SELECT * FROM plan",
        "SELECT * FROM sizes ORDER BY 1",
        "SELECT id, name, fingerprint, description FROM datasets ORDER BY id",
        "SELECT * FROM learners ORDER BY id",
    )
    return zlib.crc32(json.dumps([connection.execute(query).fetchall() for query in queries]).encode())
