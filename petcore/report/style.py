"""One colour, marker and line for each learner, wherever it is drawn."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import get_args

from petcore.report.chart import Marker, Style
from petcore.study.records import StoredLearner

_DASHES: tuple[tuple[float, ...], ...] = ((), (4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4), (8, 2.5))

# A hue for each family, after Okabe and Ito, and a shade of it for each member. No two learners have both the same
# marker and the same dashes, so grey print loses nothing.
_FIXED = {
    "C4.5P": Style("#0b4f8a", "#4d9be6", "o"),
    "C4.5UP": Style("#1f77c4", "#6cb2f2", "s", _DASHES[1]),
    "FullC4.5": Style("#4fa3dd", "#a5d2f7", "^", _DASHES[2]),
    "C4.4": Style("#0a66ad", "#58b9ff", "D", _DASHES[3]),
    "CFT.FE.P": Style("#a83c00", "#f07a3a", "v"),
    "CFT.LC.P": Style("#d55e00", "#ff944d", "P", _DASHES[1]),
    "CFT.FE.UP": Style("#e8952a", "#ffc27a", "X", _DASHES[2]),
    "CFT.LC.UP": Style("#c24e08", "#ffa45c", "o", _DASHES[3]),
    "baggedFullC4.5": Style("#006b4e", "#22b88c", "s"),
    "baggedC4.4": Style("#12a87d", "#6fe0ba", "^", _DASHES[1]),
    "RDTH": Style("#cc79a7", "#f0aed3", "D", _DASHES[2]),
    "RDTF": Style("#93357a", "#d678bd", "*"),
    "ShrunkTree": Style("#a38f00", "#e3d24a", "v", _DASHES[1]),
    "CalibratedCFT": Style("#b8a626", "#f2e88a", "s", _DASHES[2]),
    "PETForest": Style("#6b5e00", "#cdb91c", "P"),
    "PETBoost": Style("#d9730d", "#ffb066", "^", _DASHES[3]),
    "PETBlend": Style("#d6002f", "#ff5c7a", "v", _DASHES[4], width=1.6),
    "RandomForest": Style("#24272b", "#e6e8eb", "X"),
    "GradientBoosting": Style("#565c64", "#bcc1c8", "D", _DASHES[1]),
    "LogisticRegression": Style("#2456a6", "#8fb4f5", "o", _DASHES[2]),
    "LightGBM": Style("#00838f", "#4fd8e6", "^"),
    "XGBoost": Style("#6d4c41", "#c9a79a", "v", _DASHES[2]),
    "CatBoost": Style("#4b3bb0", "#a79cf5", "D"),
}
_OUTSIDE = (Style("#4b3bb0", "#a79cf5"), Style("#00838f", "#4fd8e6"), Style("#6d4c41", "#c9a79a"))
_TAKEN = {(style.marker, style.dashes) for style in _FIXED.values()}
_SPARE = [(m, d) for d, m in product(_DASHES[::-1], get_args(Marker)) if m and (m, d) not in _TAKEN]


def emphasising(styles: dict[str, Style], learner: str | None) -> dict[str, Style]:
    """The styles in drawing order, with the chosen learner on top of the rest."""
    if learner not in styles:
        return styles
    return {name: receding(style) for name, style in styles.items() if name != learner} | {
        learner: standing_out(styles[learner])
    }


def standing_out(style: Style) -> Style:
    return replace(style, dashes=(), width=2.0)


def receding(style: Style) -> Style:
    """Thinner, and nearer to the ground's colour."""
    return replace(style, colour=_mixed(style.colour, 255), dark_colour=_mixed(style.dark_colour, 28), width=0.7)


def _mixed(colour: str, ground: int) -> str:
    return "#" + bytes(round(0.5 * level + 0.5 * ground) for level in bytes.fromhex(colour[1:])).hex()


def learner_style(name: str, learners: Mapping[str, StoredLearner]) -> Style:
    """A built-in learner or a peer always looks the same, and its variants keep its colour. Others get their own.

    Both take a spare marker and line by their place among `learners`, so adding a learner changes no other.
    """
    if name in _FIXED:
        return _FIXED[name]
    others = [other for other in learners if other not in _FIXED]
    place = others.index(name)
    variant = learners[name].variant
    hue = _FIXED.get(variant.spec.name if variant else "", _OUTSIDE[place % len(_OUTSIDE)])
    return Style(hue.colour, hue.dark_colour, *_SPARE[place * 5 % len(_SPARE)])  # in strides, so that both change
