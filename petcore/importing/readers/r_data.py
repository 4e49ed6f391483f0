"""R's .rds and .RData files. They are only parsed: no code in them is run."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
import rdata
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType

from petcore.data import limits
from petcore.errors import PetError
from petcore.importing.choices import Choices
from petcore.importing.labels import Lookup
from petcore.importing.notices import Notice
from petcore.importing.raw_table import RawTable
from petcore.importing.readers.labelled import Clock, Variable, read_variables

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}

# rdata stops at three kinds of object that fitted models hold. Each is laid out like one that it knows.
RObjectType._value2member_map_ |= {248: RObjectType.NAMESPACE, 250: RObjectType.BASEENV, 252: RObjectType.MISSINGARG}


@dataclass(frozen=True)
class _Converter:
    """Converts only the parts that are asked for, since a workspace also holds models and functions."""

    encoding: str

    def value(self, thing: RObject) -> Any:
        bare = replace(thing, attributes=None, info=replace(thing.info, object=False, attributes=False))
        return rdata.conversion.convert(bare, default_encoding=self.encoding)

    def named(self, pairs: RObject | None) -> dict[str, RObject]:
        """The items of a pair list: a workspace's objects, or an object's attributes."""
        items = {}
        while pairs is not None and pairs.info.type is RObjectType.LIST and pairs.tag is not None:
            items[self.value(pairs.tag)], pairs = pairs.value
        return items

    def attribute(self, thing: RObject, name: str) -> list[Any]:
        found = self.named(thing.attributes).get(name)
        return [] if found is None else np.ravel(self.value(found)).tolist()


def read_r_data(raw: bytes, choices: Choices) -> RawTable:
    with warnings.catch_warnings(action="ignore"):
        sequences = {name: partial(_expand, name) for name in (b"compact_intseq", b"compact_realseq")}
        parsed = rdata.parser.parse_data(raw, altrep_constructor_dict={**DEFAULT_ALTREP_MAP, **sequences})
        converter = _Converter(choices.encoding or parsed.extra.encoding or "utf-8")
        things = converter.named(parsed.object) if raw.startswith(b"RD") else {"": parsed.object}
        frames = {name: it for name, it in things.items() if "data.frame" in converter.attribute(it, "class")}
        if not frames:
            raise PetError("The R file holds no data frame. Save one, such as as.data.frame(x).")
        largest = max(frames, key=lambda name: sum(len(column.value) for column in frames[name].value))
        name = largest if choices.sheet is None or "" in frames else Lookup(frames).find("table", choices.sheet)
        table = _table(frames[name], converter)
    if len(frames) > 1:
        table.sheets, table.layout["sheet"] = tuple(frames), name
    return table


def _expand(name: bytes, state: RObject) -> Any:
    """R saves 1:n as its ends, so a few bytes could unpack to any size."""
    limits.check_size(int(state.value[0]), 1)
    return DEFAULT_ALTREP_MAP[name](state)


def _table(frame: RObject, converter: _Converter) -> RawTable:
    variables, nested = [], []
    for name, column in zip(converter.attribute(frame, "names"), frame.value, strict=True):
        limits.check_size(len(column.value), len(frame.value))
        is_matrix = converter.attribute(column, "dim")[1:] not in ([], [1])
        if is_matrix or column.info.type in (RObjectType.VEC, RObjectType.CPLX):
            nested.append(name)
        else:
            variables.append(_variable(name or "", column, converter))
    if not variables:
        raise PetError("The data frame has no plain columns.")
    table = read_variables(variables)
    if nested:
        text = "left out, holding lists, matrices or complex numbers."
        table.notices.append(Notice("nested", text, "warning", columns=tuple(nested)))
    return table


def _variable(name: str, column: RObject, converter: _Converter) -> Variable:
    def attribute(name: str) -> list[Any]:
        return converter.attribute(column, name)

    array, classes, clock = converter.value(column), attribute("class"), None
    if column.info.type is RObjectType.STR:
        if any(isinstance(text, bytes) for text in array):
            raise PetError("The R file's text is in another encoding. Name that (--encoding).")
        values = pd.Series(array, dtype="str")
    elif "integer64" in classes:  # whole numbers in the bytes of doubles
        whole = np.asarray(array, dtype=float).view(np.int64)
        values = pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
    else:
        values = pd.Series(np.ma.filled(np.ma.asarray(array).astype(float), np.nan))
    if column.info.type is RObjectType.LGL:
        values = values.map({0: "FALSE", 1: "TRUE"})
    elif "factor" in classes:
        levels = ["NA" if level is None else level for level in attribute("levels")]
        values = pd.Series(pd.Categorical.from_codes(values.fillna(0).astype(int) - 1, levels))
    elif "difftime" in classes:
        clock = Clock(_SECONDS[attribute("units")[0]])
    elif "Date" in classes:
        clock = Clock(86400, 0)
    elif "POSIXct" in classes:
        moments = pd.Series((values.where(np.isfinite(values)) * 1000).round().to_numpy().astype("M8[ms]"))
        zone = "".join(attribute("tzone")[:1])
        values = moments.dt.tz_localize("UTC").dt.tz_convert(zone if zone in available_timezones() else "UTC")

    # The attributes in which the package haven keeps what SPSS, Stata and SAS declared.
    labels = converter.named(column.attributes).get("labels")
    value_labels = dict(zip(attribute("labels"), converter.attribute(labels, "names"), strict=False)) if labels else {}
    missing = [(code, code) for code in attribute("na_values")]
    if span := attribute("na_range"):
        missing.append((span[0], span[1]))
    return Variable(name, values, "".join(map(str, attribute("label")[:1])), value_labels, missing, clock)
