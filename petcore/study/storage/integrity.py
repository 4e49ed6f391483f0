"""Checks on what a study file holds, since it may be damaged or come from a stranger."""

import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from petcore.data.dataset import Dataset
from petcore.data.packing import Description, unpack
from petcore.errors import PetError
from petcore.study.plan import Plan
from petcore.study.storage import format3, old_formats
from petcore.study.storage.connection import Damage, not_a_study

_TABLES = old_formats.TABLES | {format3.VERSION: format3.TABLES}


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def version_of(connection: sqlite3.Connection, path: Path) -> int:
    """The file's format. Another program may upgrade it, so ask at each reading."""
    if _pragma(connection, "application_id") != format3.APPLICATION_ID:
        raise not_a_study(path)
    if (version := _pragma(connection, "user_version")) > format3.VERSION:
        raise PetError(
            f"{path} was saved by a newer PET Lab, in format {version}; this one reads up to "
            f"{format3.VERSION}. Upgrade to open it."
        )
    return version


def check_file(connection: sqlite3.Connection, path: Path) -> None:
    """Refuse all but a sound study in a known format. No view, trigger or index of a stranger's gets to run."""
    version = version_of(connection, path)
    tables = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")}
    if tables - {format3.SEAL} != set(_TABLES[version]):
        raise Damage("its tables are not a study's")
    size = _pragma(connection, "page_count") * _pragma(connection, "page_size")
    if path.stat().st_size < size or _pragma(connection, "integrity_check(1)") != "ok":
        raise Damage("some of its pages are broken")
    checksum = format3.plan_checksum(connection, format3.PLAN if version == format3.VERSION else old_formats.PLAN)
    if format3.SEAL in tables and list(connection.execute("SELECT * FROM seal")) != [(checksum,)]:
        raise Damage("its plan has changed")


def check_names(rows: list[tuple[object, ...]]) -> None:
    """Rows of data sets, arms or learners: a number that counts from 0, then text."""
    for place, (number, *texts) in enumerate(rows):
        if number != place or not all(isinstance(text, str) for text in texts):
            raise Damage("its list of data sets, arms or learners is broken")


def check_plan(plan: Plan, n_arms: int, descriptions: Mapping[str, Description]) -> None:
    try:
        plan.check()
    except PetError as error:
        raise Damage("its plan is impossible") from error
    if len(plan.arms) != n_arms or not all(arm.tested in descriptions for arm in plan.arms):
        raise Damage("its plan is impossible")
    for arm in plan.arms:
        about = descriptions[arm.dataset]
        if arm.design.trains and not (about.schema.features and 0 < about.n_positive < about.n_rows):
            raise Damage("a data set's description is impossible")


def read_description(name: str, text: str) -> Description:
    about = Description.from_json(text)
    json.dumps(json.loads(text), ensure_ascii=False).encode()  # JSON can spell half a character, which cannot be shown
    if about.name != name:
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
    if format3.fit_checksums(fits) != checksums:
        raise Damage("a fit's numbers have changed")
    column = dict(zip(format3.FIT_COLUMNS, fits.T, strict=True))
    if not np.isin(column["arm"], range(len(plan.arms))).all():
        raise Damage("a fit lies outside its plan")
    limits = [
        (n, arm.design.n_folds, arm.design.trains, *(descriptions[name].n_rows for name in (arm.dataset, arm.tested)))
        for arm, n in plan.arms.items()
    ]
    repeats, n_folds, trains, n_own, n_tested = np.array(limits, int)[column["arm"].astype(int)].T
    within_plan = {"learner": (0, len(plan.learners) - 1), "repeat": (1, repeats), "fold": (1, n_folds)}
    if not repeats.all() or not np.all([_is_whole(column[name], *ends) for name, ends in within_plan.items()]):
        raise Damage("a fit lies outside its plan")

    whole_ranges = {
        "n_train": (trains, n_own),
        "n_test": (1, n_tested),
        "predicted_positives": (0, column["n_test"]),
        "fell_back": (0, 1),
    }
    possible = [_is_whole(column[name], *ends) for name, ends in whole_ranges.items()]
    possible.append(~(column["odds_ratio"] <= 0) & ~np.isinf(column["odds_ratio"]))
    for name in (*format3.STORED_METRICS, "leaves", "seconds", "unreached_share"):
        values = column[name]
        most = 1e15 if name in ("cross_entropy", "cross_entropy_clipped", "leaves", "seconds") else 1 + 1e-9
        if name in ("mse", "calibration") and any(about.schema.classes for about in descriptions.values()):
            most *= 2
        within = (values >= -1e-9) & (values <= most)
        possible.append(within | np.isnan(values) | ((name == "cross_entropy") & np.isposinf(values)))
    if not np.all(possible):
        raise Damage("a fit's numbers are impossible")


def _is_whole(values: np.ndarray, low: ArrayLike, high: ArrayLike) -> np.ndarray:
    return values == np.floor(values).clip(low, high)
