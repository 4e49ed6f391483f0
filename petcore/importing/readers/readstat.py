"""SPSS, Stata and SAS files, through ReadStat. It is written in C and a damaged file can crash it, so it runs apart."""

import math
import pickle
import re
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.raw_table import RawTable
from petcore.importing.readers.labelled import Clock, Variable, read_variables

_XPORT_RECORD = 80  # bytes
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6}  # in each period; these are counted from 1960
_1582, _1960 = -141428, -3653  # in days since 1970
_CLOCKS = {  # what a number counts is told by its display format, less the width. The first that fits holds
    "SPSS": {"[AEJS]?DATE|DATETIME|YMDHMS|(Q|MO|WK)YR": Clock(1, _1582), "[DM]?TIME": Clock(1)},
    "Stata": {"%t[cC][HhMSsAamp:.]+": Clock(0.001), "%t[cC].*": Clock(0.001, _1960), "%t?d.*": Clock(86400, _1960)},
    "SAS": {
        "DATETIME|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(DATE|MDY)AMPM|NLDATM.*|(E|B|IS)8601D[NTXZ]": Clock(1, _1960),
        "DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|(WORD|WEEK)DAT[EX]|JULIAN|NLDATE.*"
        "|EURDF(DD|DE|MY|W[DK]X)|(E|B|IS)8601DA": Clock(86400, _1960),
        "TIME(AMPM)?|TOD|HHMM|MMSS|NLTIM.*|(E|B|IS)8601T[MZ]": Clock(1),
    },
}


def read_readstat(raw: bytes, kind: str, program: str, encoding: str | None) -> RawTable:
    """`kind` is pyreadstat's name for the format."""
    if kind == "xport" and raw.count(b"HEADER RECORD*******MEMB") > 1:
        raise PetError("The SAS transport file holds several tables. Export the one that you want alone.")
    job = {"raw": raw, "kind": kind, "encoding": encoding, "most_rows": limits.MAX_ROWS, "most_cells": limits.MAX_CELLS}
    child = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.readstat_child"],
        input=pickle.dumps(job),
        capture_output=True,
        check=True,
        timeout=60 + len(raw) / 100_000,  # a damaged file can also make it loop
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    reply = pickle.loads(child.stdout)
    if re.search("(?i)encoding|codec|character set", reply.get("error", "")):
        raise PetError(f"The {program} file is damaged, or its text is in another encoding. Name that (--encoding).")
    limits.check_size(reply.get("number_rows", 0), reply.get("number_columns", 0))
    if {len(column) for column in reply.get("columns", ())} != {reply.get("number_rows")} or _is_cut(raw, kind, reply):
        raise EOFError(reply.get("error"))
    table = read_variables([_variable(reply, at, program) for at in range(len(reply["columns"]))])
    if kind == "sav":
        table.weight = _spss_weight(
            raw, dict(zip(table.columns, reply["variable_storage_width"].values(), strict=False))
        )
    return table


def _variable(reply: dict[str, Any], at: int, program: str) -> Variable:
    name, values = reply["column_names"][at], reply["columns"][at]
    shown_as = (reply["original_variable_types"].get(name) or "").replace("%-", "%").rstrip("0123456789.")
    if not isinstance(values, np.ndarray):
        shown_as = ""
    elif months := _STATA_MONTHS.get(shown_as[:3]):
        firsts = np.datetime64("1960-01") + (values.clip(-1e6, 1e6) * months).astype("m8[M]")
        values, shown_as = (firsts - np.datetime64("1960-01-01")) / np.timedelta64(1, "D"), "%td"
    return Variable(
        name or "",
        pd.Series(values),
        reply["column_labels"][at] or "",
        reply["variable_value_labels"].get(name, {}),
        [(span["lo"], span["hi"]) for span in reply["missing_ranges"].get(name, ())],
        next((clock for formats, clock in _CLOCKS[program].items() if re.fullmatch(formats, shown_as)), None),
    )


def _is_cut(raw: bytes, kind: str, reply: dict[str, Any]) -> bool:
    """ReadStat reads what is there, and says nothing."""
    if kind == "xport":  # it has no count of rows, but its last record is filled up with blanks
        start = raw.find(b"HEADER RECORD*******OBS") + _XPORT_RECORD
        end = start + reply["number_rows"] * sum(reply["variable_storage_width"].values())
        return bool(len(raw) % _XPORT_RECORD or raw[end:].strip(b" \0"))
    if raw.startswith(b"<stata_dta>"):
        return b"</stata_dta>" not in raw[-1024:]
    if kind == "dta":  # older ones end with their value labels, and a set that is named there may not have been read
        unread = set(reply["variable_to_label"].values()) - reply["value_labels"].keys()
        header_end = 110 + 200 * reply["number_columns"]
        return any(name.encode() + b"\0" in raw[header_end:] for name in unread)
    return False


def _spss_weight(raw: bytes, widths: dict[str, int]) -> str | None:
    """pyreadstat does not tell it. The header gives its place among a row's slots of eight bytes, from 1."""
    slot = int.from_bytes(raw[76:80], "little" if raw[64] else "big")
    for name, width in widths.items():
        if slot == 1:
            return name
        slot -= math.ceil((width + (4 * ((width - 1) // 252) if width > 255 else 0)) / 8)  # long text comes in parts
    return None
