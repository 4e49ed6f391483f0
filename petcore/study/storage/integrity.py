"""Checks on what a study file holds, since it may be damaged or come from a stranger."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

import numpy as np

from petcore.data.dataset import Dataset
from petcore.data.packing import Description, unpack
from petcore.designs.design import Design
from petcore.errors import PetError
from petcore.study.plan import Plan
from petcore.study.storage import format1, format2
from petcore.study.storage.connection import Damage, not_a_study

_FORMATS = {format1.VERSION: format1, format2.VERSION: format2}


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def format_of(connection: sqlite3.Connection, path: Path) -> ModuleType:
    """The module that reads the file. Another program may upgrade it, so ask at each reading."""
    if _pragma(connection, "application_id") != format2.APPLICATION_ID:
        raise not_a_study(path)
    if (version := _pragma(connection, "user_version")) > format2.VERSION:
        raise PetError(
            f"{path} was saved by a newer PET Lab, in format {version}; this one reads up to "
            f"{format2.VERSION}. Upgrade to open it."
        )
    return _FORMATS[version]


def check_file(connection: sqlite3.Connection, path: Path) -> None:
    """Refuse all but a sound study in a known format. No view, trigger or index of a stranger's gets to run."""
    expected = set(format_of(connection, path).TABLES)
    tables = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")}
    if tables - {format2.SEAL} != expected:
        raise Damage("its tables are not a study's")
    size = _pragma(connection, "page_count") * _pragma(connection, "page_size")
    if path.stat().st_size < size or _pragma(connection, "integrity_check(1)") != "ok":
        raise Damage("some of its pages are broken")
    if format2.SEAL in tables and list(connection.execute("SELECT * FROM seal")) != [
        (format2.plan_checksum(connection),)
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


def read_description(name: str, text: str, design: Design) -> Description:
    about = Description.from_json(text)
    words = [
        about.schema.target,
        about.schema.positive,
        about.schema.negative,
        about.origin.source,
        about.origin.credit,
    ]
    words += about.origin.notes
    for feature in (*about.schema.features, *(feature for feature, _ in about.extras)):
        words += [feature.name, *feature.categories]
    "".join(words).encode()  # JSON can spell half a character, which no export could write
    known_kinds = all(feature.kind in ("numeric", "nominal", "date") for feature in about.schema.features)
    is_learnable = about.schema.features and 0 < about.n_positive < about.n_rows
    if about.name != name or not known_kinds or (design.trains and not is_learnable):
        raise Damage("a data set's description is impossible")
    return about


def read_dataset(about: Description, cells: bytes, fingerprint: str) -> Dataset:
    try:
        data = unpack(about, cells)  # a Dataset checks its own arrays
    except ValueError as error:
        raise Damage("a data set's rows are broken") from error
    extras_changed = about.extras and data.extras_fingerprint != about.extras_fingerprint
    if data.fingerprint != fingerprint or extras_changed or data.labels.sum() != about.n_positive:
        raise Damage("a data set's rows have changed")
    return data


def check_fits(fits: np.ndarray, checksums: list[int], plan: Plan, descriptions: Mapping[str, Description]) -> None:
    """`fits` has one line of FIT_COLUMNS for each fit."""
    if format2.fit_checksums(fits) != checksums:
        raise Damage("a fit's numbers have changed")
    column = dict(zip(format2.FIT_COLUMNS, fits.T, strict=True))
    allowed = {
        "dataset": range(len(plan.datasets)),
        "learner": range(len(plan.learners)),
        "train_percent": plan.train_percents,
        "repeat": range(1, plan.repeats + 1),
        "fold": range(1, plan.design.n_folds + 1),
    }
    if not all(np.isin(column[name], values).all() for name, values in allowed.items()):
        raise Damage("a fit lies outside its plan")

    n_rows = np.array([descriptions[name].n_rows for name in plan.datasets])[column["dataset"].astype(int)]
    whole_ranges = {
        "n_train": (int(plan.design.trains), n_rows - column["n_test"]),
        "n_test": (1, n_rows),
        "predicted_positives": (0, column["n_test"]),
        "fell_back": (0, 1),
    }
    possible = [column[name] == np.floor(column[name]).clip(*ends) for name, ends in whole_ranges.items()]
    for name in (*format2.STORED_METRICS, "leaves", "seconds", "unreached_share"):
        values = column[name]
        most = 1e15 if name in ("cross_entropy", "cross_entropy_clipped", "leaves", "seconds") else 1 + 1e-9
        within = (values >= -1e-9) & (values <= most)
        possible.append(within | np.isnan(values) | ((name == "cross_entropy") & np.isposinf(values)))
    if not np.all(possible):
        raise Damage("a fit's numbers are impossible")
