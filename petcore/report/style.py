"""One colour, marker and line for each learner of a study, wherever it is drawn."""

from collections.abc import Iterable
from dataclasses import replace

from petcore.report.chart import Marker, Style

# On a light and on a dark ground. The first six stay apart under the common kinds of colour blindness.
_COLOURS = (
    ("#3450d6", "#8299ff"),
    ("#d57f00", "#f5a62e"),
    ("#0a9b6a", "#35c48d"),
    ("#b0388a", "#cf5a9c"),
    ("#2f3440", "#d5d9e2"),
    ("#8a5a1a", "#9c7a3a"),
    ("#0a93b8", "#4fd0f0"),
    ("#d63c2e", "#ff7a6b"),
    ("#8250df", "#bf9bff"),
    ("#72900f", "#b1d14a"),
    ("#7a8499", "#8a93a8"),
    ("#e0609a", "#ffadd2"),
)
_MARKERS: tuple[Marker, ...] = ("o", "s", "^", "D", "v", "p", "P", "X", "*", "<", ">", "h")
_DASHES: tuple[tuple[float, ...], ...] = ((), (4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4))  # each for six learners


def learner_style(name: str, learners: Iterable[str]) -> Style:
    """By its place among the study's learners, so that any twelve differ, and adding one changes no other."""
    place = list(learners).index(name)
    turn, colour = divmod(place, len(_COLOURS))
    return Style(*_COLOURS[colour], _MARKERS[(place + 3 * turn) % len(_MARKERS)], _DASHES[place // 6 % len(_DASHES)])


def emphasising(styles: dict[str, Style], learner: str | None) -> dict[str, Style]:
    """The styles in drawing order, with the chosen learner bold and on top of the rest."""
    if learner not in styles:
        return styles
    others = {name: replace(style, width=0.85) for name, style in styles.items() if name != learner}
    return others | {learner: replace(styles[learner], dashes=(), width=1.6)}
