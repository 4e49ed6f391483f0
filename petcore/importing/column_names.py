"""The names of columns: their words, and the ways in which people type them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from petcore.importing.labels import fold

_PLACE = (
    r"(hosp(ital)?|site|cent(re|er)|clinic|ward|practice|facility|provider|school|branch|region|county|country|zip)"
)
_CODE_NAME = re.compile(
    rf"((study|trial|treating|recruiting) )?{_PLACE} ?(code|id|no|nr|num|number)?|.*(\bid|code)|icd ?\d*"
)


def words_of(name: str) -> str:
    """
    >>> words_of("patientID"), words_of("SITE_no.")
    ('patient id', 'site no')
    """
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def key_name(column: str) -> str:
    """The side column in which a person's id is a number, to be compared with another table's."""
    return f"{column} (key)"


def names_a_code(name: str) -> bool:
    return _CODE_NAME.fullmatch(words_of(name)) is not None


def listed_names(names: str | Iterable[str] | None, known: Collection[str] = ()) -> tuple[str, ...]:
    """The names in a list with commas, where a comma may be part of a `known` name.

    >>> listed_names("a, b"), listed_names(["a, b"]), listed_names(None), listed_names("c,a, b", known=["A, b"])
    (('a', 'b'), ('a, b',), (), ('c', 'a, b'))
    """
    if not isinstance(names, str):
        return tuple(dict.fromkeys(filter(None, map(str, names or ()))))
    if "," not in names:
        return listed_names([names.strip()])
    folded, parts, found = {name.casefold() for name in known}, names.split(","), []
    while parts:
        longest = (n for n in range(len(parts), 1, -1) if ",".join(parts[:n]).strip().casefold() in folded)
        n_parts = next(longest, 1)
        found.append(",".join(parts[:n_parts]).strip())
        del parts[:n_parts]
    return listed_names(found)


def respellings(sought: Collection[str], spare: Collection[str]) -> dict[str, str]:
    """For each `sought` name, the `spare` one that differs only in spaces, points and underscores, if one alone does.

    >>> respellings(["visit_date", "age>50", "a_b"], ["Visit Date", "age<50", "a b", "a.b"])
    {'visit_date': 'Visit Date'}
    """
    keys = {name: re.sub(r"[ _.]+", " ", fold(name)).strip() for name in (*sought, *spare)}
    sizes, by_key = Counter(keys.values()), {keys[name]: name for name in spare}
    return {name: by_key[keys[name]] for name in sought if keys[name] in by_key and sizes[keys[name]] == 2}
