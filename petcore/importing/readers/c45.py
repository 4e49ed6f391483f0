"""C4.5's files: NAME.names declares the classes and columns, NAME.data and NAME.test hold the rows."""

import re
from collections.abc import Iterator

from petcore.importing.raw_table import RawTable
from petcore.importing.readers.declared import Attribute, Row, read_declared

_COMMENT = re.compile(r"(?<!\\)\|.*")
_ENTRY_END = re.compile(r"(?<!\\)\.(?=\s|$)|\n(?=[^\n:,]*(?<!\\):)")


def read_names(text: str) -> tuple[list[Attribute], int] | None:
    """The columns and the position of the class; None for a .names file that is only prose, as many are."""
    entries = [entry.strip() for entry in _ENTRY_END.split(_COMMENT.sub("", text)) if entry.strip()]
    declarations = [re.split(r"(?<!\\):", entry, maxsplit=1) for entry in entries]
    if len(entries) < 2 or [len(parts) for parts in declarations] != [1] + [2] * (len(entries) - 1):
        return None
    attributes = [_attribute(_split(name)[0], _split(values)) for name, values in declarations[1:]]
    classes, names = _split(entries[0]), [attribute.name for attribute in attributes]
    if len(classes) == 1:  # C5.0 names the column that holds the class
        return (attributes, names.index(classes[0])) if classes[0] in names else None
    return [*attributes, Attribute("class", "nominal", classes)], len(attributes)


def read_rows(attributes: list[Attribute], target: int, text: str) -> RawTable:
    lines = [(number, line) for number, line in enumerate(_COMMENT.sub("", text).split("\n"), 1) if line.strip()]

    def rows() -> Iterator[tuple[int, Row]]:
        for number, line in lines:
            cells = _split(re.sub(r"(?<!\\)\.\s*$", "", line))
            yield number, [None if cell in ("?", "") else cell for cell in cells]

    table = read_declared(attributes, rows(), len(lines))
    table.target = list(table.columns)[target]
    return table


def _attribute(name: str, values: list[str]) -> Attribute:
    if values == ["continuous"]:
        return Attribute(name, "numeric")
    if values in (["ignore"], ["label"]):
        return Attribute(name, "text", open_ended=True)
    if re.fullmatch(r"discrete \d+", values[0]):
        return Attribute(name, "nominal", open_ended=True)
    return Attribute(name, "nominal", values)


def _split(text: str) -> list[str]:
    if "\\" not in text:
        return [" ".join(part.split()) for part in text.split(",")]
    return [re.sub(r"\\(.)", r"\1", " ".join(part.split())) for part in re.split(r"(?<!\\),", text)]
