"""Which fonts a figure needs."""

from contextlib import suppress
from functools import cache
from typing import Literal

from matplotlib import font_manager

Font = Literal["sans", "serif"]
_PREFERRED = {  # what journals ask for, and last what comes with matplotlib
    "sans": ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"),
    "serif": ("Times New Roman", "Liberation Serif", "Times", "STIXGeneral"),
}


def families_for(text: str, font: Font = "sans") -> list[str]:
    """The usual face, then installed fonts for any characters that it lacks."""
    installed = _installed()
    families = [next(filter(installed.__contains__, _PREFERRED[font])), _PREFERRED["sans"][-1]]
    missing = {ord(character) for character in text if character.isprintable()}
    for name in (*families, *installed):
        if not missing:
            break
        if found := missing & _characters(installed[name]):
            missing -= found
            families.append(name)
    return [
        *dict.fromkeys(families),
        font.replace("sans", "sans-serif"),
    ]  # the last is for a viewer of SVG who has none of them


@cache
def _installed() -> dict[str, str]:
    """Family → file. TrueType comes first, as it embeds best in PDF; then sans-serif faces."""
    upright = [f for f in font_manager.fontManager.ttflist if f.style == "normal" and "Last Resort" not in f.name]
    upright.sort(key=lambda f: (not f.fname.endswith(".ttf"), "Sans" not in f.name, f.name, f.weight != 400))
    files: dict[str, str] = {}
    for font in upright:
        files.setdefault(font.name, font.fname)
    return files


@cache
def _characters(file: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # a font that matplotlib listed may since have been removed
        return frozenset(font_manager.get_font(file).get_charmap())
    return frozenset()
