"""SPSS, Stata and SAS files, through ReadStat. It is written in C and a damaged file can crash it, so it runs apart."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.raw_table import RawTable
from petcore.importing.readers.labelled import Variable, read_variables

PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_XPORT_RECORD = 80  # bytes
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6}  # in each period; these are counted from 1960


def read_readstat(raw: bytes, kind: str, encoding: str | None) -> RawTable:
    """`kind` is a key of PROGRAMS."""
    program = PROGRAMS[kind]
    damaged = f"The {program} file is damaged or cut short. Save it again from {program}."
    if kind == "xport" and raw.count(b"HEADER RECORD*******MEMB") > 1:
        raise PetError("The SAS transport file holds several tables. Export the one that you want alone.")
    job = {"raw": raw, "kind": kind, "encoding": encoding, "most_rows": limits.MAX_ROWS, "most_cells": limits.MAX_CELLS}
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.readstat_child"],
            input=pickle.dumps(job),
            capture_output=True,
            check=True,
            timeout=60 + len(raw) / 100_000,  # a damaged file can also make it loop
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.SubprocessError as error:
        raise PetError(damaged) from error
    reply = pickle.loads(child.stdout)
    if "error" in reply:
        if any(word in reply["error"].lower() for word in ("encoding", "codec", "character set")):
            raise PetError(
                f"The {program} file is damaged, or its text is in another encoding. Name that (--encoding)."
            )
        raise PetError(damaged)
    limits.check_size(reply["n_rows"], len(reply["names"]))
    if not reply["names"] or any(len(column) != reply["n_rows"] for column in reply["columns"]):
        raise PetError(damaged)
    if kind == "xport" and _ends_within_a_row(raw, reply["n_rows"] * reply["row_bytes"]):
        raise PetError(damaged)
    return read_variables(
        [
            Variable(
                name or "",
                _series(column, reply["formats"].get(name) or ""),
                reply["labels"].get(name) or "",
                reply["value_labels"].get(name, {}),
                [(span["lo"], span["hi"]) for span in reply["missing"].get(name, ())],
            )
            for name, column in zip(reply["names"], reply["columns"], strict=True)
        ]
    )


def _series(column: list | np.ndarray, shown_as: str) -> pd.Series:
    months = _STATA_MONTHS.get(shown_as.replace("-", "")[:3])
    if months and isinstance(column, np.ndarray):
        column = np.datetime64("1960-01") + (np.where(np.abs(column) < 1e5, column, np.nan) * months).astype("m8[M]")
    return pd.Series(column)


def _ends_within_a_row(xport: bytes, n_bytes: int) -> bool:
    """The format has no count of rows by which ReadStat could tell. Its last record is filled up with blanks."""
    start = xport.find(b"HEADER RECORD*******OBS") + _XPORT_RECORD
    return bool(len(xport) % _XPORT_RECORD or xport[start + n_bytes :].strip(b" \0"))
