"""Bringing a study of format 1 or 2 up to today's: as a passing copy to view it, and for good to continue it."""

import json
import sqlite3
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from petcore.data.dataset import Dataset, Origin
from petcore.data.groups import numbered
from petcore.data.packing import Description, inflate
from petcore.designs.design import Design
from petcore.designs.random_split import RandomSplit
from petcore.designs.registry import design_from_json
from petcore.study.plan import Arm, arms_of
from petcore.study.storage import format3, old_formats
from petcore.study.storage.connection import Damage, creating, reading
from petcore.study.storage.format3 import insert
from petcore.study.storage.integrity import check_names, read_dataset, version_of
from petcore.study.storage.packed_counts import deflate
from petcore.study.table_names import unused_name


def upgrade(path: Path) -> None:
    """The caller holds the study's lock. A whole new file takes the old one's place, so a kill loses nothing."""
    with reading(path) as old:
        if (version := version_of(old, path)) == format3.VERSION:
            return
        copy = converted(old, version)
    try:
        with creating(path, overwrite=True) as new:
            copy.backup(new)
    finally:
        copy.close()


def converted(old: sqlite3.Connection, version: int) -> sqlite3.Connection:
    """A database in today's format, which vanishes when it is closed. Every fit keeps its id and its seeds."""
    new = sqlite3.connect("", check_same_thread=False)
    try:
        with new:
            format3.create_tables(new)
            _convert(old, new, version)
            format3.seal(new)
    except BaseException:
        new.close()
        raise
    return new


def _convert(old: sqlite3.Connection, new: sqlite3.Connection, version: int) -> None:
    ((program, seed, repeats, setting),) = old.execute("SELECT * FROM plan")
    design = RandomSplit(setting) if version == 1 else design_from_json(setting)
    datasets = old.execute("SELECT * FROM datasets ORDER BY id").fetchall()
    check_names([row[:-1] for row in datasets])
    sizes = [float(size) for (size,) in old.execute("SELECT * FROM sizes")]
    arms: dict[Arm, int] = {}
    glued: dict[int, tuple[int, int]] = {}  # the rows of a data set and of its test table
    for number, name, fingerprint, text, cells in datasets:
        its_design = design
        if design.test_table:
            own, test = _unglued(text, cells, fingerprint)
            test = replace(test, name=unused_name(design.test_table, [*(row[1] for row in datasets), *_tested(arms)]))
            its_design, glued[number] = replace(design, table=test.name), (len(own), len(test))  # type: ignore[call-arg]
            rows = [format3.dataset_row(number, own), format3.dataset_row(len(datasets) + number, test)]
            insert(new, "datasets", rows)
        else:
            insert(new, "datasets", [(number, name, fingerprint, _with_column_ignored(text, design), cells)])
        arms |= arms_of([name], its_design, sizes, repeats)
    insert(new, "study", [(program, seed)])
    insert(new, "arms", format3.arm_rows(arms))
    insert(new, "learners", old.execute("SELECT * FROM learners"))
    new.executemany("INSERT INTO counts VALUES (?, ?)", old.execute("SELECT * FROM counts"))

    numbers = {row[1]: row[0] for row in datasets}
    arm_ids = {(numbers[arm.dataset], arm.train_percent): place for place, arm in enumerate(arms)}
    _convert_fits(old, new, version, arm_ids)
    if version > 1:
        insert(new, "choices", old.execute("SELECT * FROM choices"))
        kept = old.execute("SELECT fit, packed, dataset FROM predictions JOIN fits ON fits.id = fit")
        blobs = ((fit, _of_test_rows(blob, *glued[data]) if glued else blob) for fit, blob, data in kept)
        new.executemany("INSERT INTO predictions VALUES (?, ?)", blobs)


def _tested(arms: dict[Arm, int]) -> list[str]:
    return [arm.tested for arm in arms]


def _convert_fits(
    old: sqlite3.Connection, new: sqlite3.Connection, version: int, arm_ids: dict[tuple[int, float], int]
) -> None:
    for fold, dataset, learner, size, repeat, message in old.execute(old_formats.FAILURES[version]):
        insert(new, "failures", [(arm_ids[dataset, size], learner, repeat, fold, message)])
    if not (rows := old.execute(old_formats.FITS[version]).fetchall()):
        return
    for place, (row, line) in enumerate(zip(rows, format3.plain_bytes(np.array(rows, np.float64)), strict=True), 1):
        if row[0] != place:
            raise Damage("some fits are missing")
        if zlib.crc32(line[2:-1], row[1] - 1) != row[-1]:
            raise Damage("a fit's numbers have changed")
    lines = [
        (arm_ids[dataset, size], learner, repeat, fold, *numbers, np.nan)
        for _, fold, dataset, learner, size, repeat, *numbers, _ in rows
    ]
    insert(new, "fits", format3.fit_rows(1, lines))


def _with_column_ignored(description: str, design: Design) -> str:
    """Format 2 dropped the column that it split by from the features, so the table is one read without it."""
    if design.splits_by is None:
        return description
    raw = json.loads(description)
    choices = raw["origin"]["choices"]
    choices["ignore"] = list(dict.fromkeys([*choices.get("ignore", ()), design.splits_by[0]]))
    return json.dumps(raw)


def _unglued(description: str, cells: bytes, fingerprint: str) -> tuple[Dataset, Dataset]:
    """Format 2 kept a test table's rows after the others, marked with 1 in the first extra column."""
    raw = json.loads(description)
    raw["extras"][0]["role"] = "score"
    halved = Description.from_json(json.dumps(raw | {"n_rows": raw["n_rows"] // 2, "n_positive": 0}))  # for its limits
    data = read_dataset(replace(halved, n_rows=raw["n_rows"], n_positive=raw["n_positive"]), cells, fingerprint)
    mark, *extras = data.extras
    own, test, origin = data.take(mark.values == 0), data.take(mark.values == 1), data.origin
    prefix = f"{mark.name}: "
    own_notes = tuple(note for note in origin.notes if not note.startswith(prefix))
    test_notes = tuple(note.removeprefix(prefix) for note in origin.notes if note.startswith(prefix))
    # Where only one table had groups, each row of the other became a group. Training rows keep those, which decide
    # their splits.
    groups = None if test.groups is None or len(np.unique(test.groups)) == len(test) else numbered(test.groups)
    return (
        replace(own, extras=(), origin=replace(origin, notes=own_notes, n_read=origin.n_read[:1])),
        replace(
            test,
            extras=tuple(column.take(mark.values == 1) for column in extras),
            groups=groups,
            origin=Origin(mark.name, notes=test_notes, n_read=origin.n_read[1:]),
        ),
    )


def _of_test_rows(packed: bytes, n_own: int, n_test: int) -> bytes:
    """Predictions, whose bits for the rows of both tables become bits for the test table's alone."""
    n_bytes = (n_own + n_test + 7) // 8
    return deflate(np.packbits(np.ones(n_test, bool)).tobytes() + inflate(packed, n_bytes + 4 * n_test)[n_bytes:])
