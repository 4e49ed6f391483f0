"""Damaged and hostile studies: each gives a clear message or the right data."""

import json
import sqlite3
import tracemalloc
import zlib
from contextlib import closing

import numpy as np
import pytest

from petcore import PetError, open_study
from petcore.evaluation.counts import Counts
from petcore.study.storage import format3
from petcore.study.storage.packed_counts import pack_counts


def read_whole(path):
    study = open_study(path)
    plan = study.plan
    counts = [study.counts(d, m, size) for d in plan.datasets for m in plan.learners for size in plan.train_percents]
    tables = [(data.fingerprint, data.row_numbers.tobytes()) for data in map(study.dataset, plan.datasets)]
    blobs = [np.array(part).tobytes() for repeats in counts for part in repeats]
    facts = (plan, study.version, study.learners, study.descriptions, study.failures())
    blobs += [study.predictions(d, m).to_numpy().tobytes() for d in plan.datasets for m in plan.learners]
    return *facts, tables, blobs, study.file._fits.tobytes()


def tamper(path, sql, *values):
    """Change a study as a stranger could, with every checksum made right."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(sql, values)
        connection.execute("DROP TABLE seal")
        rows = np.array(connection.execute(f"SELECT id, {', '.join(format3.FIT_COLUMNS)} FROM fits").fetchall(), float)
        checksums = zip(format3.fit_checksums(rows[:, 1:]), rows[:, 0], strict=True)
        connection.executemany("UPDATE fits SET checksum = ? WHERE id = ?", checksums)


def stored(path, column):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(f"SELECT {column} FROM datasets").fetchone()[0]


def test_a_changed_byte_never_gives_wrong_data(saved):
    sound, truth, random = saved.read_bytes(), read_whole(saved), np.random.default_rng(0)
    in_use, refused = np.flatnonzero(np.frombuffer(sound, np.uint8)), 0
    for place in [*range(16, 108), *random.choice(in_use, 400)]:
        damaged = bytearray(sound)
        damaged[place] ^= 1 << random.integers(8)
        saved.write_bytes(damaged)
        try:
            assert read_whole(saved) == truth, place
        except PetError:
            refused += 1
        assert saved.read_bytes() == damaged
    assert refused > 300


@pytest.mark.parametrize("keep", [0, 10, 100, 4096, 20_000, -4096, -1])
def test_a_study_cut_short_is_refused(saved, keep):
    saved.write_bytes(saved.read_bytes()[:keep])
    with pytest.raises(PetError, match=r"cut short|not a PET Lab study"):
        open_study(saved)


def test_tampering_that_changes_nothing_is_accepted(saved):
    truth = read_whole(saved)
    tamper(saved, "UPDATE fits SET mse = mse")
    assert read_whole(saved) == truth


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version = 4", "newer PET Lab, in format 4"), ("application_id = 0", "not a PET Lab")]
)
def test_a_newer_format_or_another_database_is_named(saved, pragma, message):
    tamper(saved, f"PRAGMA {pragma}")
    with pytest.raises(PetError, match=message):
        open_study(saved)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TRIGGER t AFTER INSERT ON fits BEGIN DELETE FROM counts; END",
        "CREATE INDEX i ON fits (length(hex(mse)))",
        "DROP TABLE counts",
        "DELETE FROM study",
        "DELETE FROM arms WHERE id = 1",
        "DELETE FROM counts WHERE fit = 3",
        "DELETE FROM fits WHERE id = 3",
        "UPDATE arms SET repeats = 1e9",
        "UPDATE arms SET repeats = 1",
        "UPDATE study SET seed = 'x'",
        "UPDATE arms SET design = 'x'",
        """UPDATE arms SET design = '{"kind": "folds", "k": 1000000000}'""",
        """UPDATE arms SET design = '{"kind": "random", "test_percent": "x"}'""",
        "UPDATE fits SET fold = 2",
        "UPDATE predictions SET packed = 'text'",
        "UPDATE predictions SET packed = (SELECT packed FROM predictions ORDER BY fit DESC LIMIT 1)",
        "UPDATE study SET program = x'00'",
        "UPDATE arms SET train_percent = NULL",
        "UPDATE arms SET train_percent = 100",
        "UPDATE arms SET train_percent = 20",
        "UPDATE arms SET class_share = 50",
        "UPDATE arms SET dataset = 'other'",
        """UPDATE arms SET design = '{"kind": "external", "table": "absent"}'""",
        "UPDATE learners SET id = id + 5",
        "UPDATE learners SET name = NULL",
        "UPDATE learners SET name = char(27) || name",
        "UPDATE datasets SET name = 'other'",
        "UPDATE datasets SET cells = NULL",
        "UPDATE datasets SET description = '[]'",
        "UPDATE datasets SET description = printf('%.100000c', '[')",
        "UPDATE fits SET arm = arm - 1",
        "UPDATE fits SET odds_ratio = 0",
        "UPDATE fits SET n_test = 1e9",
        "UPDATE fits SET n_test = n_test - 1",
        "UPDATE fits SET n_train = 1.5",
        "UPDATE fits SET n_train = 0, n_test = 155",
        "UPDATE fits SET predicted_positives = NULL",
        "UPDATE fits SET mse = 1e308",
        "UPDATE fits SET leaves = -9e999",
        "UPDATE counts SET packed = 'text'",
        "INSERT INTO failures VALUES (0, 0, 'x', 1, '')",
    ],
)
def test_impossible_content_is_refused(saved, sql):
    tamper(saved, sql)
    with pytest.raises(PetError, match="damaged"):
        read_whole(saved)


@pytest.mark.parametrize(
    "change",
    [
        {"n_rows": 10**12},
        {"n_rows": float("inf")},
        {"n_rows": 156},
        {"n_positive": 0},
        {"n_positive": 33},
        {"grouped": True},
        {"positive": "\ud800"},
        {"origin": None},
        {"features": []},
        {"features": [{"name": "a", "kind": ["x"], "categories": []}] * 19},
        {"features": [{"name": "a", "kind": "nominal", "categories": []}] * 19},
    ],
    ids=lambda change: ascii(change)[:50],
)
def test_an_odd_description_is_refused(saved, change):
    tamper(saved, "UPDATE datasets SET description = ?", json.dumps(json.loads(stored(saved, "description")) | change))
    with pytest.raises(PetError, match="damaged"):
        read_whole(saved)


@pytest.mark.parametrize("code", [2, -2, 0.5, np.inf])
def test_a_cell_that_would_lead_a_kernel_astray_is_refused(original, saved, code):
    raw = bytearray(zlib.decompress(stored(saved, "cells")))
    column = list(original.dataset("hepatitis").n_categories).index(2)
    np.frombuffer(raw, "<f4", 155 * 19)[155 * column] = code
    tamper(saved, "UPDATE datasets SET cells = ?", zlib.compress(raw))
    with pytest.raises(PetError, match="rows are broken"):  # by its own check, before any fingerprint
        open_study(saved).dataset("hepatitis")


@pytest.mark.parametrize("counts", [([2.0], [124], [0]), ([0.5, 0.5], [24, 0], [0, 100]), ([0, 1], [0, 124], [0, 0])])
def test_counts_that_no_fit_could_give_are_refused(saved, counts):
    tamper(saved, "UPDATE counts SET packed = ?", pack_counts(Counts(*np.array(counts, float))))
    with pytest.raises(PetError, match="damaged"):
        open_study(saved).counts("hepatitis", "C4.4", 20.0)


@pytest.mark.parametrize(
    "sql", ["UPDATE counts SET packed = ?", "UPDATE predictions SET packed = ?", "UPDATE datasets SET cells = ?"]
)
def test_a_blob_is_not_unpacked_past_its_size(saved, sql):
    read_whole(saved)
    tamper(saved, sql, zlib.compress(bytes(30_000_000), 1))
    tracemalloc.start()
    try:
        with pytest.raises(PetError, match="damaged"):
            read_whole(saved)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()
