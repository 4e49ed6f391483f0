"""Weka's ARFF files, dense and sparse, and KEEL's, which are ARFF with a few more lines."""

import csv
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

# liac-arff's loader refuses dates and mixed dense and sparse rows, and truncates integers; its line parser does not.
from arff import ArffException, _parse_values

from petcore.errors import PetError
from petcore.importing.labels import tidy
from petcore.importing.raw_table import RawTable
from petcore.importing.readers.declared import Attribute, Row, read_declared
from petcore.words import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# Only ASCII spaces end a name, which may hold a no-break space.
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE | re.ASCII)
_VALUE = re.compile(rf"{_QUOTED}|[^ \t,]+")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_JAVA_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"},
    **{"EEEE": "%A", "EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z", "z": "%Z"},
}


def is_arff(text: str) -> bool:
    return re.search(r"(?im)^[ \t]*@(relation|attribute)\s", text[:200_000]) is not None


def read_arff(text: str) -> RawTable:
    stripped = (_COMMENT.sub(r"\1", line) if "%" in line else line for line in text.split("\n"))
    lines = ((number, line.strip()) for number, line in enumerate(stripped, 1) if line.strip())
    attributes = []
    roles: dict[str, list[str]] = {}
    for number, line in lines:
        keyword = line.split()[0].lower()
        if keyword == "@data":
            break
        if keyword.removesuffix("s") in ("@input", "@output"):
            roles[keyword.removesuffix("s")] = [tidy(name).strip("'") for name in line[len(keyword) :].split(",")]
        elif keyword != "@relation":
            while "{" in line and not line.endswith("}") and (more := next(lines, None)):
                line += more[1]  # a list of values may run over several lines
            attributes.append(_attribute(line, number))
    else:
        raise PetError("The ARFF file has no @data line, so it seems to be cut short.")
    if not attributes:
        raise PetError("The ARFF file declares no @attribute.")
    rows = list(lines)
    if roles:
        rows = [(number, line.replace("<null>", "?")) for number, line in rows]
    table = read_declared(attributes, ((at, _row(line, at, len(attributes))) for at, line in rows), len(rows))
    table.target = next((name for name in roles.get("@output", ()) if name in table.columns), None)
    inputs = set(roles.get("@input", ()))
    if inputs and inputs <= table.columns.keys():
        for name in table.columns.keys() - inputs:
            table.columns[name] = replace(table.columns[name], aside="none of the file's @inputs")
    return table


def _row(line: str, number: int, width: int) -> Row:
    """Weka parts values by spaces and tabs as well as by commas."""
    if re.search(r"[^\s,][ \t]+[^\s,]", line) and not line.startswith("{"):
        values = _VALUE.findall(line)
        if len(values) == width:
            line = ",".join(values)
    return _values(line, number)


def _attribute(line: str, number: int) -> Attribute:
    match = _ATTRIBUTE.fullmatch(line)
    if not match:
        raise PetError(f"Line {number} should declare an @attribute, but reads {quoted(line)}.")
    name, declaration = _unquoted(match[1], number), match[2]
    if declaration.startswith("{") and declaration.endswith("}"):
        values = _values(declaration[1:-1].strip() or "?", number)
        return Attribute(name, "nominal", [value for value in values if isinstance(value, str)])
    kind, *rest = declaration.split(maxsplit=1)
    if re.match("numeric|real|integer", kind, re.IGNORECASE):
        return Attribute(name, "numeric")
    if kind.lower() == "string":
        return Attribute(name, "text", open_ended=True)
    if kind.lower() == "date":
        return Attribute(name, "date", to_number=_date_reader(_unquoted(rest[0], number) if rest else ""))
    raise PetError(f"Line {number} gives {quoted(name)} the type {quoted(declaration)}, which PET Lab does not read.")


def _unquoted(text: str, number: int) -> str:
    return str(_values(text, number)[0]) if text[0] in "'\"" else text


def _values(line: str, number: int) -> Row:
    try:
        return _parse_values(line)
    except (ArffException, ValueError, csv.Error) as error:
        if re.search(r",\s*\{[\d.\s]+\}$", line):
            raise PetError(f"Line {number} gives its row a weight, which PET Lab does not use.") from error
        raise PetError(
            f"Line {number} is not valid ARFF: {quoted(line)}. Values with spaces need quotes, and quotes must close."
        ) from error


def _date_reader(java_pattern: str) -> Callable[[str], float]:
    def field(match: re.Match[str]) -> str:
        return match[1] or _JAVA_DATE_FIELDS.get(match[0], match[0])

    pattern = re.sub(r"'([^']+)'|([a-zA-Z])\2*", field, java_pattern)

    def days(text: str) -> float:
        try:
            moment = datetime.strptime(text, pattern) if pattern else datetime.fromisoformat(text)
        except re.error as error:  # a field twice in the pattern
            raise ValueError(text) from error
        return moment.replace(tzinfo=UTC).timestamp() / 86400

    return days
