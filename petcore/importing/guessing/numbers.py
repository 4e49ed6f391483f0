"""Numbers as people write them: either decimal mark, grouped thousands, signs of a unit, a lab's limits, times."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from petcore.data.schema import TIME

_EXPONENT = r"([eE][-+]?\d+)?"
PLAIN = rf"^[-+]?((\d+\.?\d*|\.\d+){_EXPONENT}|(?i:inf|infinity))$"
_POINT_OR_THOUSANDS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_SIGN = r"((US|R|A|C)?\p{Sc}|%|USD|EUR|GBP|CHF)"
_FORMS = {
    ".": rf"^[-+]?((\d+|[1-9]\d{{0,2}}([, ']\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}})(\.\d*)?|\.\d+){_EXPONENT}$",
    ",": rf"^[-+]?((\d+|[1-9]\d{{0,2}}([. ']\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}$",
}
_CLOCK = (
    r"(?i)^(?P<minus>-?)(?:(?P<hour>\d+):)?(?P<minute>\d+):(?P<second>[0-5]\d)(?P<part>[.,]\d+)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?$"
)
_BEYOND = 0.001  # '<5' lies this share below 5, so that a tree can tell it from a measured 5


@dataclass(frozen=True, eq=False)
class Numbers:
    readings: dict[str, np.ndarray]  # each text's value under either decimal mark; NaN where it is no number
    units: list[str]  # those that the texts carry, after '' for none
    unit_codes: np.ndarray  # each text's place among them
    limits: np.ndarray  # the texts such as '<0.01'

    def having(self, unit: str) -> np.ndarray:
        return self.unit_codes == (self.units.index(unit) if unit in self.units else -1)


def read_numbers(texts: pa.Array) -> Numbers:
    """A percentage is given as written, and a time in days.

    >>> read_numbers(pa.array(["1,234", "2,5%", "x", "6:00"])).readings[","].tolist()
    [1.234, 2.5, nan, 0.25]
    """
    plain = matches(texts, PLAIN)
    point = _floats(texts, plain)
    comma = np.where(pc.match_substring(texts, ".").to_numpy(zero_copy_only=False), np.nan, point)
    small = np.flatnonzero((np.abs(point) < 1000) & (pc.binary_length(texts).to_numpy() <= len("-999.999")))
    grouped = small[matches(texts.take(small), _POINT_OR_THOUSANDS)]
    comma[grouped] = np.round(point[grouped] * 1000)
    readings = {".": point, ",": comma}
    units, unit_codes, limits = [""], np.zeros(len(texts), dtype=int), np.zeros(len(texts), dtype=bool)

    rest = np.flatnonzero(~plain)
    rest = rest[matches(texts.take(rest), r"\p{Nd}|∞")]
    if not len(rest):
        return Numbers(readings, units, unit_codes, limits)
    marked = texts.take(rest)
    side = matches(marked, r"^[>＞][^=]").astype(int) - matches(marked, r"^[<＜][^=]")
    limits[rest] = matches(marked, "^[<>≤≥＜＞]")
    bare, signs = _without_signs(pc.replace_substring_regex(marked, "^[<>≤≥＜＞]=? *", "") if limits.any() else marked)
    for mark, pattern in _FORMS.items():
        valid = matches(bare, pattern)
        digits = bare.filter(valid)
        for grouping in ", '" if mark == "." else ". '":
            digits = pc.replace_substring(digits, grouping, "")
        values = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
        readings[mark][rest[valid]] = values * (1 + _BEYOND * side[valid] * np.sign(values))
    names = signs.dictionary.to_pylist()
    units += [name for name in names if name]
    unit_codes[rest] = np.array([units.index(name) for name in names])[signs.indices.to_numpy()]
    times = rest[matches(marked, _CLOCK)]
    if len(times):
        readings["."][times] = readings[","][times] = clock_days(texts.take(times))
        unit_codes[times] = len(units)
        units.append(TIME)
    return Numbers(readings, units, unit_codes, limits & ~np.isnan(np.fmax(point, comma)))


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _floats(texts: pa.Array, valid: np.ndarray) -> np.ndarray:
    values = np.full(len(texts), np.nan)
    values[valid] = (texts if valid.all() else texts.filter(valid)).cast(pa.float64()).to_numpy()
    return values


def _without_signs(texts: pa.Array) -> tuple[pa.Array, pa.DictionaryArray]:
    """The texts with a plain minus and no sign of a currency or a percentage; and each one's sign."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
        for pattern, plain in (("[−–]", "-"), ("’", "'"), ("∞", "1e999")):
            texts = pc.replace_substring_regex(texts, pattern, plain)
    signs = pc.extract_regex(texts, f"(?P<sign>{_SIGN.replace('(', '(?:')})").flatten()[0].fill_null("")
    if pc.any(pc.not_equal(signs, "")).as_py():
        texts = pc.replace_substring_regex(texts, rf"^([-+(]?) ?{_SIGN} ?| ?{_SIGN}(\)?)$", r"\1\6")
    if matches(texts, r"^['(]").any():  # a spreadsheet's mark for text, or an accountant's minus
        texts = pc.replace_substring_regex(pc.utf8_ltrim(texts, "'"), r"^\((.*)\)$", r"-\1")
    if matches(texts, "-$").any():  # as some ledgers print a minus
        texts = pc.replace_substring_regex(texts, r"^([\d.,' ]*\d)-$", r"-\1")
    return texts, signs.dictionary_encode()


def clock_days(times: pa.Array) -> np.ndarray:
    """Two parts are hours and minutes, as a spreadsheet takes them, unless a fraction shows the last to be seconds."""
    found = pc.extract_regex(times, _CLOCK)
    part = {field.name: texts.fill_null("") for field, texts in zip(found.type, found.flatten(), strict=True)}
    hour, minute, second, fraction = (
        pc.utf8_lpad(pc.replace_substring(part[name], ",", "."), 1, "0").cast(pa.float64()).to_numpy()
        for name in ("hour", "minute", "second", "part")
    )
    seconds = hour * 3600 + minute * 60 + second + fraction
    seconds *= np.where(matches(part["hour"], ".") | matches(part["part"], "."), 1, 60)
    seconds = np.where(matches(part["half"], "."), seconds % 43200 + 43200 * matches(part["half"], "[pP]"), seconds)
    return np.where(matches(part["minus"], "-"), -seconds, seconds) / 86400
