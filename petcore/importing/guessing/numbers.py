"""Numbers as people write them: either decimal mark, grouped thousands, currency and percent signs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_EXPONENT = r"([eE][-+]?\d+)?"
_PLAIN = rf"^[-+]?((\d+\.?\d*|\.\d+){_EXPONENT}|(?i:inf|infinity))$"
_POINT_OR_THOUSANDS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_SIGN = r"((US|R|A|C)?\p{Sc}|%|USD|EUR|GBP|CHF)"
_FORMS = {
    ".": rf"^[-+]?((\d+|[1-9]\d{{0,2}}([, ']\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}})(\.\d*)?|\.\d+){_EXPONENT}$",
    ",": rf"^[-+]?((\d+|[1-9]\d{{0,2}}([. ']\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}$",
}


def read_numbers(texts: pa.Array, counts: np.ndarray) -> tuple[dict[str, np.ndarray], str]:
    """Each text's value under either decimal mark (NaN where it is no number), and the sign that they carry.

    `counts` says how many rows hold each text: where signs are mixed, the commonest wins and the rest are no numbers.

    >>> read_numbers(pa.array(["1,234", "2,5", "x"]), np.ones(3))[0]
    {'.': array([1234.,   nan,   nan]), ',': array([1.234, 2.5  ,   nan])}
    """
    plain = matches(texts, _PLAIN)
    point = _floats(texts, plain)
    comma = np.where(pc.match_substring(texts, ".").to_numpy(zero_copy_only=False), np.nan, point)
    small = np.flatnonzero((np.abs(point) < 1000) & (pc.binary_length(texts).to_numpy() <= len("-999.999")))
    grouped = small[matches(texts.take(small), _POINT_OR_THOUSANDS)]
    comma[grouped] = np.round(point[grouped] * 1000)
    readings = {".": point, ",": comma}

    rest = np.flatnonzero(~plain)
    rest = rest[matches(texts.take(rest), r"\p{Nd}|∞")]
    if not len(rest):
        return readings, ""
    bare, signs = _undressed(texts.take(rest))
    for mark, pattern in _FORMS.items():
        valid = matches(bare, pattern)
        digits = bare.filter(valid)
        for grouping in ", '" if mark == "." else ". '":
            digits = pc.replace_substring(digits, grouping, "")
        readings[mark][rest[valid]] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    return readings, _keep_one_sign(readings, rest, signs, counts)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _floats(texts: pa.Array, valid: np.ndarray) -> np.ndarray:
    values = np.full(len(texts), np.nan)
    values[valid] = (texts if valid.all() else texts.filter(valid)).cast(pa.float64()).to_numpy()
    return values


def _undressed(texts: pa.Array) -> tuple[pa.Array, pa.DictionaryArray]:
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


def _keep_one_sign(
    readings: dict[str, np.ndarray], rest: np.ndarray, signs: pa.DictionaryArray, counts: np.ndarray
) -> str:
    names = ["", *signs.dictionary.to_pylist()]
    sign_of = np.zeros(len(counts), dtype=int)
    sign_of[rest] = np.array([names.index(name) for name in names[1:]])[signs.indices.to_numpy()]
    value = np.fmax(readings["."], readings[","])
    rows = np.bincount(sign_of, counts * ~np.isnan(value), len(names))
    if not rows[1:].any():
        return ""
    best = 1 + int(np.argmax(rows[1:]))
    fits = (sign_of == best) | (sign_of == 0)
    if names[best] == "%":  # 12 beside 15% could mean 12% or 1200%
        best = best if rows[best] >= counts[(sign_of == 0) & (np.abs(value) > 0)].sum() else 0
        fits = (sign_of == best) | (value == 0)
    for values in readings.values():
        values[~fits] = np.nan
        if names[best] == "%":
            values /= 100
    return names[best]
