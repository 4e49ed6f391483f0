"""Stock sentences of the report, and text made fit for a figure."""

import re
import textwrap

from rich.cells import cell_len

PAPER = "Zhang, Xu, Peng and Buckles (2005)"
EACH_CLASS = (
    "One model is fitted for each class against the rest, and a row's probabilities are then scaled to sum to 1."
)
OVER_CLASSES = (
    "With several classes, the Brier score and its parts are sums over them, so it runs from 0 to 2; the AUC, AULC and "
    "precision are means over them, weighted by their rows."
)
# With line and paragraph separators, the marks that reverse the direction of text, and what XML forbids.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# What an interval answers, by the design's kind of evidence.
INTERVALS = {
    "splits": "Intervals are for the same learner on another sample of this size; those of calibration, "
    "and of the shares at a threshold, are for these fitted models.",
    "rows": "Intervals are for these fitted models on more rows like the test rows.",
    "sites": "Intervals are for the mean over sites like these.",
}


def amount(rows: float) -> str:
    """A count that may be a mean, or a sum of fractional cases.

    >>> amount(1234.56), amount(2.25), amount(3.0), amount(0.05)
    ('1,235', '2.2', '3', '0.05')
    """
    return f"{rows:,.0f}" if rows >= 10 else f"{rows:.2g}"


def wrapped(text: str, width: int, most_lines: int | None = None) -> str:
    """Break text into lines of about `width` Latin letters; East Asian ones count double."""
    letters = max(2, width * len(text) // max(cell_len(text), 1))
    return "\n".join(textwrap.wrap(text, letters, max_lines=most_lines, placeholder="…"))


def printable(text: str) -> str:
    """Control characters have no glyph, may command a terminal, and cannot stand in SVG. Each gets a stand-in.

    >>> printable("a\\x1bb\\tc")
    'a�b c'
    """
    return _CONTROL.sub(lambda found: " " if found[0] in "\t\r" else "\N{REPLACEMENT CHARACTER}", text)
