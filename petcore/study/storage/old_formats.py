"""Study formats 1 and 2, as 1.0.0 and 2.0.0 wrote them. They are only read, and nothing here may change."""

_NUMBERS = (
    *("mse", "cross_entropy", "error", "calibration", "refinement", "resolution", "auc", "aulc", "precision"),
    *("cross_entropy_clipped", "leaves", "seconds", "unreached_share", "predicted_positives", "fell_back"),
)
_KEY = "dataset INTEGER, learner INTEGER, train_percent REAL, repeat INTEGER"
_KEY_NAMES = "dataset, learner, train_percent, repeat"


def _shared_tables(key: str, key_names: str) -> tuple[str, ...]:
    return (
        "CREATE TABLE sizes (train_percent REAL PRIMARY KEY)",
        "CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT UNIQUE, fingerprint TEXT, description TEXT, "
        "cells BLOB)",
        "CREATE TABLE learners (id INTEGER PRIMARY KEY, name TEXT UNIQUE, identity TEXT)",
        f"CREATE TABLE fits (id INTEGER PRIMARY KEY, {key}, n_train INTEGER, n_test INTEGER, "
        f"{', '.join(f'{name} REAL' for name in _NUMBERS)}, checksum INTEGER, UNIQUE ({key_names}))",
        "CREATE TABLE counts (fit INTEGER PRIMARY KEY, packed BLOB)",
        f"CREATE TABLE failures ({key}, message TEXT, PRIMARY KEY ({key_names}))",
    )


TABLES = {
    1: (
        "CREATE TABLE plan (program TEXT, seed INTEGER, repeats INTEGER, test_percent REAL)",
        *_shared_tables(_KEY, _KEY_NAMES),
    ),
    2: (
        "CREATE TABLE plan (program TEXT, seed INTEGER, repeats INTEGER, design TEXT)",
        *_shared_tables(f"{_KEY}, fold INTEGER", f"{_KEY_NAMES}, fold"),
        "CREATE TABLE predictions (fit INTEGER PRIMARY KEY, packed BLOB)",
        "CREATE TABLE choices (name TEXT, value TEXT)",
    ),
}
PLAN = (
    "SELECT * FROM plan",
    "SELECT * FROM sizes ORDER BY 1",
    "SELECT id, name, fingerprint, description FROM datasets ORDER BY id",
    "SELECT * FROM learners ORDER BY id",
)
# In format 1 every fit is in fold 1. A fit's checksum is a CRC of the columns between its fold and the checksum
# itself, which starts from the fold less one.
_FOLD = {1: "1", 2: "fold"}
FITS = {
    version: f"SELECT id, {fold}, {_KEY_NAMES}, n_train, n_test, {', '.join(_NUMBERS)}, checksum FROM fits ORDER BY id"
    for version, fold in _FOLD.items()
}
FAILURES = {version: f"SELECT {fold}, {_KEY_NAMES}, message FROM failures" for version, fold in _FOLD.items()}
