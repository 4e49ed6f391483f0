"""Dates as people write them, as days since 1970-01-01."""

import re
import unicodedata
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.importing.choices import DATE_ORDERS
from petcore.importing.guessing.numbers import matches

CENTURY_TURN = 50  # a two-digit year below this lies in the 2000s
SPREADSHEET_EPOCH = 25569  # the serial number that spreadsheets give to 1970-01-01

_MONTH_NAMES = (  # English, German, French, Spanish, Italian, Portuguese and Dutch, without accents
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"
}
_FILLER = re.compile(r"st|nd|rd|th|er|of|de|[年月日]|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?")
_TIME = (
    r"(?i)(?:T|,? +(?:at )?)(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?:Z|UTC|GMT)? ?"
    r"(?:(?P<side>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?(?P<year> \d{4})?$"
)
_MAY_BE_DATE = r"^[A-Za-z\x{c0}-\x{10ffff}\d ,./'-]{5,40}$"  # with \pL, it would take 50 ms to compile
_NUMERIC_DATE = re.compile(r"\d+([-/. ]) ?\d+\1 ?\d+\.?|\d{4}[-/]\d\d|\d\d?/\d{4}|\d{8}")
_ZERO = date(1970, 1, 1).toordinal()


def read_dates(texts: pa.Array) -> tuple[dict[str, np.ndarray], bool]:
    """Each text's value under each order of day, month and year (NaN where it is none); and if years were short.

    >>> read_dates(pa.array(["2/1/1970 12:00", "3 Jan 1970"]))[0]
    {'dmy': array([1.5, 2. ]), 'mdy': array([31.5,  2. ]), 'ymd': array([nan,  2.])}
    """
    time = np.zeros(len(texts))
    if matches(texts, ":").any():
        time = _time_of_day(texts)
        texts = pc.replace_substring_regex(texts, _TIME, r"\8")
    # Times make every cell different, but the days alone are few enough for a Python loop.
    encoded = pc.if_else(matches(texts, _MAY_BE_DATE) & matches(texts, r"\d\d"), texts, "").dictionary_encode()
    days = np.full((len(encoded.dictionary), len(DATE_ORDERS)), np.nan)
    short_years = False
    for index, text in enumerate(encoded.dictionary.to_pylist()):
        for position, parts in enumerate(_parts(text)):
            days[index, position] = day = _day(*parts)
            short_years |= day == day and len(parts[0]) == 2
    codes = encoded.indices.to_numpy()
    return {order: days[codes, position] + time for position, order in enumerate(DATE_ORDERS)}, short_years


def _parts(text: str) -> list[tuple[str, str, str]]:
    """Year, month and day under each of DATE_ORDERS; nothing if the text is no date."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    tokens = re.findall(r"\d+|[^\W\d]+", re.sub("[\u0300-\u036f]", "", plain))
    numbers = [token for token in tokens if token.isdecimal()]
    words = [token for token in tokens if not token.isdecimal() and not _FILLER.fullmatch(token)]
    if words:
        if len(words) > 1 or words[0] not in _MONTHS or len(numbers) not in (1, 2):
            return []
        month = str(_MONTHS[words[0]])
        if len(numbers[0]) == 4:
            return [(numbers[0], month, numbers[1] if numbers[1:] else "1")] * 3
        return [(numbers[1], month, numbers[0])] * 3 if numbers[1:] else []
    if len(numbers) == len(tokens) and not _NUMERIC_DATE.fullmatch(text):
        return []
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    elif len(numbers) == 2 and max(map(len, numbers)) == 4:
        numbers = [*sorted(numbers, key=len, reverse=True), "1"]
    if len(numbers) != 3:
        return []
    first, second, third = numbers
    if len(first) == 4:
        return [(first, second, third)] * 3
    return [(third, second, first), (third, first, second), (first, second, third)]


def _day(year: str, month: str, day: str) -> float:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return np.nan
    century = 0 if len(year) == 4 else 2000 if int(year) < CENTURY_TURN else 1900
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - _ZERO
    except ValueError:
        return np.nan


def _time_of_day(texts: pa.Array) -> np.ndarray:
    """In days, and in UTC where an offset is given."""
    found = pc.extract_regex(texts, _TIME)
    part = {field.name: texts.fill_null("") for field, texts in zip(found.type, found.flatten(), strict=True)}

    def number(name: str) -> np.ndarray:
        return pc.utf8_lpad(part[name], 1, "0").cast(pa.float64()).to_numpy()

    hour = number("hour")
    hour = np.where(matches(part["half"], "."), hour % 12 + 12 * matches(part["half"], "[pP]"), hour)
    offset = (number("hours") * 60 + number("minutes")) * np.where(matches(part["side"], "-"), -1, 1)
    return (hour * 3600 + (number("minute") - offset) * 60 + number("second")) / 86400
