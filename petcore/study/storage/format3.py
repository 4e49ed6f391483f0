"""The study file's tables and checksums today, which docs/study-format.md describes."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.packing import Description, pack
from petcore.study.plan import Arm

APPLICATION_ID = 0x5045544C  # "PETL"
VERSION = 3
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
KEY = ("arm", "learner", "repeat", "fold")
DETAILS = ("leaves", "seconds", "unreached_share", "predicted_positives", "fell_back", "odds_ratio")
FIT_COLUMNS = (*KEY, "n_train", "n_test", *STORED_METRICS, *DETAILS)

# A file's tables are compared with these letter for letter, so any change here is a new format.
_KEY = ", ".join(f"{name} INTEGER" for name in KEY)
_NUMBERS = ", ".join(f"{name} REAL" for name in (*STORED_METRICS, *DETAILS))
SEAL = "CREATE TABLE seal (checksum INTEGER)"  # optional
TABLES = (
    "CREATE TABLE study (program TEXT, seed INTEGER)",
    "CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT UNIQUE, fingerprint TEXT, description TEXT, cells BLOB)",
    "CREATE TABLE arms (id INTEGER PRIMARY KEY, dataset TEXT, design TEXT, train_percent REAL, class_share REAL, "
    "repeats INTEGER)",
    "CREATE TABLE learners (id INTEGER PRIMARY KEY, name TEXT UNIQUE, identity TEXT)",
    f"CREATE TABLE fits (id INTEGER PRIMARY KEY, {_KEY}, n_train INTEGER, n_test INTEGER, {_NUMBERS}, "
    f"checksum INTEGER, UNIQUE ({', '.join(KEY)}))",
    "CREATE TABLE counts (fit INTEGER PRIMARY KEY, packed BLOB)",
    "CREATE TABLE predictions (fit INTEGER PRIMARY KEY, packed BLOB)",
    f"CREATE TABLE failures ({_KEY}, message TEXT, PRIMARY KEY ({', '.join(KEY)}))",
    "CREATE TABLE choices (name TEXT, value TEXT)",
)
PLAN = (
    "SELECT * FROM study",
    "SELECT id, name, fingerprint, description FROM datasets ORDER BY id",
    "SELECT * FROM arms ORDER BY id",
    "SELECT * FROM learners ORDER BY id",
)


def create_tables(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN")
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")
    for table in TABLES:
        connection.execute(table)


def insert(connection: sqlite3.Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Each row takes the place of any with its key."""
    if rows := list(rows):
        connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' for _ in rows[0])})", rows)


def dataset_row(number: int, data: Dataset) -> tuple[object, ...]:
    return number, data.name, data.fingerprint, Description.of(data).to_json(), pack(data)


def arm_rows(arms: Mapping[Arm, int]) -> list[tuple[object, ...]]:
    return [
        (number, arm.dataset, arm.design.to_json(), arm.train_percent, arm.class_share, int(repeats))
        for number, (arm, repeats) in enumerate(arms.items())
    ]


def fit_rows(first_id: int, lines: Sequence[Sequence[float]]) -> list[tuple[object, ...]]:
    """From lines of FIT_COLUMNS."""
    checksums = fit_checksums(np.array(lines, np.float64))
    return [(first_id + place, *line, checksums[place]) for place, line in enumerate(lines)]


def fit_checksums(lines: np.ndarray) -> list[int]:
    """Of each line of FIT_COLUMNS. SQLite itself does not notice a changed number."""
    return [zlib.crc32(line) for line in plain_bytes(lines.reshape(-1, len(FIT_COLUMNS)))]


def plain_bytes(lines: np.ndarray) -> np.ndarray:
    """As float64, with one form each of NaN and 0."""
    return np.ascontiguousarray(np.where(np.isnan(lines), -np.inf, lines + 0.0), "<f8")


def plan_checksum(connection: sqlite3.Connection, queries: Sequence[str] = PLAN) -> int:
    """Of the plan, and of every name and description in it."""
    return zlib.crc32(json.dumps([connection.execute(query).fetchall() for query in queries]).encode())


def seal(connection: sqlite3.Connection) -> None:
    connection.execute("DROP TABLE IF EXISTS seal")
    connection.execute(SEAL)
    connection.execute("INSERT INTO seal VALUES (?)", (plan_checksum(connection),))
