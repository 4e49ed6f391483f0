"""Bad input gets one message, which names the file, the place and the cause."""

import gzip
import random
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from petcore import PetError, load_dataset
from petcore.data import limits
from tests.importing.sample import CLEAN, HEADER, as_text, rows

LINES = CLEAN.splitlines(keepends=True)
BAD = {
    "empty": ("", "empty"),
    "blank": ("\n \n", "nothing in it"),
    "binary": (random.Random(0).randbytes(3000), "binary"),
    "zeros": (bytes(3000), "binary"),
    "a header alone": (LINES[0], "no rows"),
    "one column": ("y\n1\n0\n1\n", "one column"),
    "one class": (CLEAN.replace("yes", "no"), "'relapsed' has one class"),
    "a class of one": (CLEAN.replace("yes", "no").replace("no\n", "yes\n", 1), "'yes' .only in line 2"),
    "too many values": ("".join([*LINES[:9], "1,2,North,2023-01-01,no,7\n", *LINES[9:]]), "line 10"),
    "cut short": (CLEAN[:-20], "line 61"),
    "an open quote": (CLEAN + '1,2,"North', "line 62"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-30], "cut short"),
    "cut workbook": (b"PK\x03\x04" + bytes(50), "cut short"),
    "infinity": (CLEAN.replace("\n27,", "\ninf,", 1), "'age'.*line 3"),
    "too large a number": (CLEAN.replace("\n27,", "\n1e300,", 1), "'age'.*line 3"),
    "a web page": ("<!DOCTYPE html>\n<p>Not found, sorry</p>\n", "HTML"),
}


@pytest.mark.parametrize("case", BAD)
def test_it_is_refused(save, case):
    content, cause = BAD[case]
    path = save(content)
    with pytest.raises(PetError, match=f"(?i)^{re.escape(str(path))}: .*({cause})"):
        load_dataset(path)


def test_mistyped_names_get_a_suggestion(save):
    with pytest.raises(PetError, match="Did you mean 'sonar'"):
        load_dataset("sonnar")
    with pytest.raises(PetError, match="Did you mean 'relapsed'"):
        load_dataset(save(CLEAN), target="relapse")


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 59), ("MAX_COLUMNS", 4), ("MAX_CELLS", 299)])
def test_limits(save, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value + 1)
    load_dataset(save(CLEAN))
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(PetError, match=f"the limit is {value}"):
        load_dataset(save(CLEAN))


def test_the_size_limit_counts_unpacked_bytes(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(PetError, match="once unpacked"):
        load_dataset(save(gzip.compress(as_text([HEADER, *rows() * 10]).encode())))


@given(
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 30), st.text(",;\t\"'\n?.-0 aé", max_size=4)), max_size=5)
)
def test_a_mangled_file_is_read_or_refused_but_never_crashes(tmp_path_factory, edits):
    text = CLEAN[:420]
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "mangled.csv"
    path.write_bytes(text.encode())
    with suppress(PetError):
        assert set(load_dataset(path).labels) == {0, 1}
