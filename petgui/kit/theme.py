"""Colours, type and icons, in a light and a dark theme."""

from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

THEMES = ("system", "light", "dark")
MARGIN, GUTTER, PADDING = 20, 14, 18  # pixels: round a page, between cards, and inside one

_TOKENS = {  # light, dark
    "page": ("#f5f6f9", "#0e1016"),
    "card": ("#ffffff", "#171a22"),
    "raised": ("#ffffff", "#3e4556"),
    "sunk": ("#f0f2f6", "#21252f"),
    "line": ("#e2e5ec", "#2a2f3c"),
    "edge": ("#c8cdd9", "#3e4556"),
    "text": ("#161923", "#edeff4"),
    "soft": ("#474e61", "#b8becc"),
    "muted": ("#646b7e", "#939bad"),
    "accent": ("#3450d6", "#8299ff"),
    "accent_hover": ("#2a42b8", "#9aadff"),
    "accent_line": ("#aeb9ef", "#424d7a"),
    "on_accent": ("#ffffff", "#0e1016"),
    "tint": ("#eceffd", "#222948"),
    "good": ("#12704a", "#62d6a0"),
    "good_fill": ("#e3f5ec", "#153026"),
    "warn": ("#875100", "#f2be5c"),
    "warn_fill": ("#fff4dc", "#352a12"),
    "warn_line": ("#f2d19a", "#6f4f1a"),
    "warn_edge": ("#d57f00", "#f5a62e"),
    "rail": ("#171a22", "#171a22"),
    "rail_on": ("#2a2f3c", "#2a2f3c"),
    "rail_text": ("#b8becc", "#b8becc"),
    "rail_off": ("#626a7d", "#626a7d"),
    "rail_accent": ("#8299ff", "#8299ff"),
}
_TYPE = {  # pixels, weight
    "hero": (52, 600),
    "headline": (27, 600),
    "long headline": (21, 600),
    "figure": (25, 600),
    "section": (17, 600),
    "prose": (18, 400),
    "title": (14, 600),
    "lead": (14, 400),
    "strong": (13, 600),
    "medium": (13, 500),
    "body": (13, 400),
    "label": (12, 500),
    "note": (12, 400),
    "rail": (11, 500),
    "tick": (11, 400),
}
_Role = QPalette.ColorRole
_PALETTE = {
    "page": (_Role.Window, _Role.AlternateBase),
    "card": (_Role.Base, _Role.Button),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Accent, _Role.Link),
    "on_accent": (_Role.HighlightedText,),
}
# A change of theme changes these in place, so that the icons which hold them follow.
_COLOURS = {name: QColor(light) for name, (light, _) in _TOKENS.items()}


def colour(token: str, opacity: float = 1.0) -> QColor:
    found = QColor(_COLOURS[token])
    found.setAlphaF(opacity)
    return found


def is_dark() -> bool:
    return _COLOURS["card"].lightness() < 128


@cache
def font(role: str) -> QFont:
    size, weight = _TYPE[role]
    found = QFont("Inter")
    found.setPixelSize(size)
    found.setWeight(QFont.Weight(weight))
    found.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    found.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    if size > 20:
        found.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, -0.02 * size)
    return found


@cache
def icon(name: str, tone: str = "soft", off: str = "muted") -> QIcon:
    """One of Phosphor's. `off` is its tone on a disabled control."""
    return qtawesome.icon(f"ph.{name}", color=_COLOURS[tone], color_disabled=_COLOURS[off])


def apply_theme(theme: str) -> None:
    app: Any = QApplication.instance()
    dark = theme == "dark" or (theme == "system" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    if not app.styleSheet():
        for weight in ("Regular", "Medium", "SemiBold"):
            QFontDatabase.addApplicationFont(str(files("pet_resources") / "fonts" / f"Inter-{weight}.otf"))
        app.setStyle("Fusion")
        app.setFont(font("body"))
    elif dark == is_dark():
        return
    names = {name: both[dark] for name, both in _TOKENS.items()}
    for name, value in names.items():
        _COLOURS[name].setRgb(QColor(value).rgb())
    palette = QPalette(colour("card"), colour("page"))
    for token, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, colour(token))
    app.setPalette(palette)
    app.setStyleSheet(Template((files("pet_resources") / "window.qss").read_text(encoding="utf-8")).substitute(names))
