"""Dates as people write them, as days since 1970-01-01."""

import re
import unicodedata
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.importing.choices import DATE_ORDERS
from petcore.importing.column_names import names_a_code, words_of
from petcore.importing.guessing.numbers import clock_days, matches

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
_TIME = (  # any time zone is passed over: a time is what the clock showed
    r"(?i)(?:T|,? +(?:at )?)(?P<clock>(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[ap]\.?m\.?)?)"
    r" ?(?:Z|UTC|GMT)? ?(?:[-+]\d\d:?(?:\d\d)?)?(?P<year> \d{4})?$"
)
_MAY_BE_DATE = r"^[A-Za-z\x{c0}-\x{10ffff}\d ,./'-]{5,40}$"  # with \pL, it would take 50 ms to compile
_NUMERIC_DATE = re.compile(r"\d+([-/. ]) ?\d+\1 ?\d+\.?|\d{4}[-/]\d\d|\d\d?/\d{4}")
_ZERO = date(1970, 1, 1).toordinal()
_YEAR, _MONTH, _DAY = r"((?:19|20)\d\d)", "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_YEAR_FIRST = f"^{_YEAR}{_MONTH}{_DAY}$"
_DIGIT_FORMS = {  # each with its separators put in. A first zero is lost where the date has passed for a number
    _YEAR_FIRST: r"\1-\2-\3",
    rf"^([0-3]?\d){_DAY}{_YEAR}$": r"\1/\2/\3",
    rf"^(0?[1-9]|1[0-2])[.,]?{_YEAR}$": r"\1/\2",
    f"^{_YEAR}{_MONTH}$": r"\1-\2",
    rf"^(\d?\d){_DAY}(\d\d)$": r"\1-\2-\3",
}
_DATE_NAME = re.compile(
    r"\bdate|[^pi]date\b|datum|fecha|\b(day|month|time|when|dob|dt|born|seen|visit|onset|admi(tted|ssion)|discharged?)$"
)


def names_a_date(name: str) -> bool:
    return _DATE_NAME.search(words_of(name)) is not None and not names_a_code(name)


def digit_form(sample: pa.Array, name: str, *, is_date: bool = False, has_days: bool = False) -> str | None:
    """The pattern in which a column writes dates as bare digits, if it does. `is_date` and `has_days` are if known.

    Under another name than a date's, only a form of full width with a four-digit year leaves no doubt.

    >>> [bool(digit_form(pa.array(["7122023", "24072023"]), name)) for name in ("admitted", "amount")]
    [True, False]
    """
    digits = _padded(sample.filter(matches(sample, r"^[\d.,]+$")))
    if not matches(digits, ".{6}").any():  # five digits are a spreadsheet's day number
        return None
    forms = [form for form in _DIGIT_FORMS if _DAY in form or not has_days]
    if not is_date and not names_a_date(name):
        is_full = matches(digits, r"^(\d{8}|\d\d[.,]\d{4})$").all() and not names_a_code(name)
        forms = forms[:3] if is_full and len(pc.utf8_slice_codeunits(digits, 0, 2).unique()) > 2 else forms[:1]
    shares = {form: matches(digits, form).mean() for form in forms}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.9 else None


def _padded(texts: pa.Array) -> pa.Array:
    """As a number, October 2020 has become 10.202."""
    return pc.replace_substring_regex(texts, r"^(\d\d?[.,]20\d)$", r"\10")


def read_dates(texts: pa.Array, form: str | None = None) -> tuple[dict[str, np.ndarray], bool]:
    """Each text's value under each order of day, month and year (NaN where it is none); and if years were short.

    `form` is what `digit_form` found.

    >>> read_dates(pa.array(["2/1/1970 12:00", "3 Jan 1970"]))[0]
    {'dmy': array([1.5, 2. ]), 'mdy': array([31.5,  2. ]), 'ymd': array([nan,  2.])}
    """
    time = np.zeros(len(texts))
    if matches(texts, ":").any():
        time = clock_days(pc.extract_regex(texts, _TIME).flatten()[0].fill_null(""))
        texts = pc.replace_substring_regex(texts, _TIME, r"\2")
    # Times make every cell different, but the days alone are few enough for a Python loop.
    encoded = pc.if_else(matches(texts, _MAY_BE_DATE) & matches(texts, r"\d\d"), texts, "").dictionary_encode()
    distinct = _padded(encoded.dictionary) if form else encoded.dictionary
    for pattern in filter(None, (form, _YEAR_FIRST)):
        distinct = pc.replace_substring_regex(distinct, pattern, _DIGIT_FORMS[pattern])
    days = np.full((len(encoded.dictionary), len(DATE_ORDERS)), np.nan)
    short_years = False
    for index, text in enumerate(distinct.to_pylist()):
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
        if len(numbers[0]) == 4 or re.fullmatch(r"[^\W\d]+\.?[-/']?\d\d", text):  # Jan-21 is a month, but Jan 21 a day
            return [(numbers[0], month, numbers[1] if numbers[1:] else "1")] * 3
        return [(numbers[1], month, numbers[0])] * 3 if numbers[1:] else []
    if len(numbers) == len(tokens) and not _NUMERIC_DATE.fullmatch(text):
        return []
    if len(numbers) == 2 and max(map(len, numbers)) == 4:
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
