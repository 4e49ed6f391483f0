"""The study file's tables and checksums today, which docs/study-format.md describes."""

import json
import sqlite3
import zlib

import numpy as np

from petcore.designs.design import Design
from petcore.designs.registry import design_from_json

APPLICATION_ID = 0x5045544C  # "PETL"
VERSION = 2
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
KEY = ("dataset", "learner", "train_percent", "repeat", "fold")
DETAILS = ("leaves", "seconds", "unreached_share", "predicted_positives", "fell_back")
FIT_COLUMNS = (*KEY, "n_train", "n_test", *STORED_METRICS, *DETAILS)

# A file's tables are compared with these letter for letter, so any change here is a new format.
_KEY = "dataset INTEGER, learner INTEGER, train_percent REAL, repeat INTEGER, fold INTEGER"
_NUMBERS = ", ".join(f"{name} REAL" for name in (*STORED_METRICS, *DETAILS))
TABLES = (
    "CREATE TABLE plan (program TEXT, seed INTEGER, repeats INTEGER, design TEXT)",
    "CREATE TABLE sizes (train_percent REAL PRIMARY KEY)",
    "CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT UNIQUE, fingerprint TEXT, description TEXT, cells BLOB)",
    "CREATE TABLE learners (id INTEGER PRIMARY KEY, name TEXT UNIQUE, identity TEXT)",
    f"CREATE TABLE fits (id INTEGER PRIMARY KEY, {_KEY}, n_train INTEGER, n_test INTEGER, {_NUMBERS}, "
    f"checksum INTEGER, UNIQUE ({', '.join(KEY)}))",
    "CREATE TABLE counts (fit INTEGER PRIMARY KEY, packed BLOB)",
    "CREATE TABLE predictions (fit INTEGER PRIMARY KEY, packed BLOB)",
    f"CREATE TABLE failures ({_KEY}, message TEXT, PRIMARY KEY ({', '.join(KEY)}))",
    "CREATE TABLE choices (name TEXT, value TEXT)",
)
SEAL = "CREATE TABLE seal (checksum INTEGER)"  # optional

FITS = "SELECT * FROM fits"
FAILURES = "SELECT * FROM failures"
PREDICTIONS = "SELECT * FROM predictions"
CHOICES = "SELECT * FROM choices"


def read_design(connection: sqlite3.Connection) -> Design:
    ((text,),) = connection.execute("SELECT design FROM plan")
    return design_from_json(text)


def create_tables(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN")
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")
    for table in TABLES:
        connection.execute(table)


def fit_checksums(fits: np.ndarray) -> list[int]:
    """Of each line of FIT_COLUMNS, as float64. SQLite itself does not notice a changed number.

    The fold is the CRC's starting value, so that a fit in fold 1 keeps the checksum that it had in format 1.
    """
    fits, place = fits.reshape(-1, len(FIT_COLUMNS)), KEY.index("fold")
    plain = np.delete(np.where(np.isnan(fits), -np.inf, fits + 0.0), place, axis=1)  # NaN and 0 have several forms
    lines = np.ascontiguousarray(plain, "<f8")
    return [zlib.crc32(line, int(fold) - 1) for line, fold in zip(lines, fits[:, place].tolist(), strict=True)]


def plan_checksum(connection: sqlite3.Connection) -> int:
    """Of the plan, and of every name and description in it."""
    queries = (
        "SELECT * FROM plan",
        "SELECT * FROM sizes ORDER BY 1",
        "SELECT id, name, fingerprint, description FROM datasets ORDER BY id",
        "SELECT * FROM learners ORDER BY id",
    )
    return zlib.crc32(json.dumps([connection.execute(query).fetchall() for query in queries]).encode())


def seal(connection: sqlite3.Connection) -> None:
    connection.execute("DROP TABLE IF EXISTS seal")
    connection.execute(SEAL)
    connection.execute("INSERT INTO seal VALUES (?)", (plan_checksum(connection),))
