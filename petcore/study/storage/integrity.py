"""Checks on what a study file holds, since it may be damaged or come from a stranger."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.packing import Description, unpack
from petcore.errors import PetError
from petcore.study.plan import Plan
from petcore.study.storage import format1
from petcore.study.storage.connection import Damage, not_a_study


def check_file(connection: sqlite3.Connection, path: Path) -> None:
    """Refuse all but a sound study in a known format. No view, trigger or index of a stranger's gets to run."""

    def pragma(name: str) -> int:
        return connection.execute(f"PRAGMA {name}").fetchone()[0]

    if pragma("application_id") != format1.APPLICATION_ID:
        raise not_a_study(path)
    if (version := pragma("user_version")) > format1.FORMAT_VERSION:
        raise PetError(
            f"{path} was saved by a newer PET Lab, in format {version}; this one reads up to "
            f"{format1.FORMAT_VERSION}. Upgrade to open it."
        )
    tables = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")}
    if tables - {format1.SEAL} != set(format1.TABLES):
        raise Damage("its tables are not a study's")
    if path.stat().st_size < pragma("page_count") * pragma("page_size") or pragma("integrity_check(1)") != "ok":
        raise Damage("some of its pages are broken")
    if format1.SEAL in tables and list(connection.execute("SELECT * FROM seal")) != [
        (format1.plan_checksum(connection),)
    ]:
        raise Damage("its plan has changed")


def check_names(rows: list[tuple[object, ...]]) -> None:
    """Rows of data sets or learners: a number that counts from 0, then text."""
    for place, (number, *texts) in enumerate(rows):
        if number != place or not all(isinstance(text, str) for text in texts):
            raise Damage("its list of data sets or learners is broken")


def check_plan(plan: Plan) -> None:
    try:
        plan.check()
    except PetError as error:
        raise Damage("its plan is impossible") from error


def read_description(name: str, text: str) -> Description:
    about = Description.from_json(text)
    words = [
        about.schema.target,
        about.schema.positive,
        about.schema.negative,
        about.origin.source,
        about.origin.credit,
    ]
    words += about.origin.notes
    for feature in about.schema.features:
        words += [feature.name, *feature.categories]
    "".join(words).encode()  # JSON can spell half a character, which no export could write
    known_kinds = all(feature.kind in ("numeric", "nominal", "date") for feature in about.schema.features)
    if about.name != name or not about.schema.features or not known_kinds or not 0 < about.n_positive < about.n_rows:
        raise Damage("a data set's description is impossible")
    return about


def read_dataset(about: Description, cells: bytes, fingerprint: str) -> Dataset:
    try:
        data = unpack(about, cells)  # a Dataset checks its own arrays
    except ValueError as error:
        raise Damage("a data set's rows are broken") from error
    if data.fingerprint != fingerprint or data.labels.sum() != about.n_positive:
        raise Damage("a data set's rows have changed")
    return data


def check_fits(fits: np.ndarray, checksums: list[int], plan: Plan, descriptions: Mapping[str, Description]) -> None:
    """`fits` has one line of FIT_COLUMNS for each fit."""
    if format1.fit_checksums(fits) != checksums:
        raise Damage("a fit's numbers have changed")
    column = dict(zip(format1.FIT_COLUMNS, fits.T, strict=True))
    allowed = {
        "dataset": range(len(plan.datasets)),
        "learner": range(len(plan.learners)),
        "train_percent": plan.train_percents,
        "repeat": range(1, plan.repeats + 1),
    }
    if not all(np.isin(column[name], values).all() for name, values in allowed.items()):
        raise Damage("a fit lies outside its plan")

    n_rows = np.array([descriptions[name].n_rows for name in plan.datasets])[column["dataset"].astype(int)]
    whole_ranges = {
        "n_train": (1, n_rows - column["n_test"]),
        "n_test": (1, n_rows),
        "predicted_positives": (0, column["n_test"]),
        "fell_back": (0, 1),
    }
    possible = [column[name] == np.floor(column[name]).clip(*ends) for name, ends in whole_ranges.items()]
    for name in (*format1.STORED_METRICS, "leaves", "seconds", "unreached_share"):
        values = column[name]
        most = 1e15 if name in ("cross_entropy", "cross_entropy_clipped", "leaves", "seconds") else 1 + 1e-9
        within = (values >= -1e-9) & (values <= most)
        possible.append(within | np.isnan(values) | ((name == "cross_entropy") & np.isposinf(values)))
    if not np.all(possible):
        raise Damage("a fit's numbers are impossible")
