"""Cards, tiles, badges and banners."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from petgui.content.messages import Badge, Figure
from petgui.kit.controls import Act, Button, Line, plain_tip, term, text
from petgui.kit.glossary import explain
from petgui.kit.layouts import Item, clear, column, row
from petgui.kit.painting import CENTRE, badge_width, draw_badge, draw_icon, fill, width_of, write
from petgui.kit.theme import PADDING, colour

Paint = Callable[[QPainter, QRectF], object]


class Card(QFrame):
    """A title, a note and some tools, above whatever it holds."""

    def __init__(self, title: str, *items: Item, note: str = "", tools: tuple[QWidget, ...] = ()) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setAccessibleName(title)
        self.title, self.note, self.tools = term(title, "title", ""), Line(note), row(*tools, gap=4)
        head = row(self.title, (self.note, 1), self.tools)
        head.addStrut(28)
        self.body = column(head, *items, margins=(PADDING, 10, PADDING, 12))
        self.setLayout(self.body)


class Picture(QWidget):
    def __init__(self, paint: Paint, width: int = 0, height: int = 0) -> None:
        """Without a width or a height, it stretches that way."""
        super().__init__()
        self._paint = paint
        self.setSizePolicy(
            *(QSizePolicy.Policy.Fixed if size else QSizePolicy.Policy.Expanding for size in (width, height))
        )
        if width:
            self.setFixedWidth(width)
        if height:
            self.setFixedHeight(height)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter, QRectF(self.rect()))


def emblem(name: str, size: int = 42, tone: str = "accent", ground: str = "tint") -> Picture:
    def paint(painter: QPainter, area: QRectF) -> None:
        inner = round(size * 0.56) if ground else size
        if ground:
            fill(painter, area, colour(ground), 8)
        draw_icon(painter, (size - inner) / 2, size / 2, name, tone, inner)

    return Picture(paint, size, size)


class BadgeLabel(Picture):
    def __init__(self, badge: Badge) -> None:
        super().__init__(lambda painter, _: draw_badge(painter, 0, 11, badge), round(badge_width(badge)) + 1, 22)
        self.setAccessibleName(badge.text)


class PaintedButton(Button):
    """The style sheet gives it its ground and its edge, and `paint` the rest."""

    def __init__(self, name: str, act: Act | None, kind: str, paint: Paint, height: int) -> None:
        super().__init__("", act, kind)
        self._paint = paint
        self.setAccessibleName(name)
        self.setMinimumHeight(height)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            self._paint(painter, QRectF(self.rect()))


def drop_zone(act: Act, picture: str, title: str, *lines: str) -> PaintedButton:
    def paint(painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour("accent", 0.6), 1, Qt.PenStyle.DashLine))
        painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        size = 30 if lines else 16
        top = area.center().y() - (size + 26 + 21 * len(lines)) / 2
        draw_icon(painter, area.center().x() - size / 2, top + size / 2, picture, "accent", size)
        looks = [("title", "text"), ("body", "soft"), ("note", "muted")] if lines else [("medium", "accent")]
        for place, (line, look) in enumerate(zip((title, *lines), looks, strict=False)):
            write(painter, QRectF(8, top + size + 5 + 21 * place, area.width() - 16, 21), line, *look, CENTRE)

    return PaintedButton(title, act, "drop", paint, 60 + 30 * len(lines))


class Tile(PaintedButton):
    """A question, the figure that answers it, and a verdict. A click leads to the details."""

    def __init__(self, act: Act) -> None:
        super().__init__("Waiting for results", act, "tile", self._draw, 80)
        self.setMaximumHeight(92)
        self.figure = Figure("")

    def display(self, figure: Figure) -> None:
        self.figure = figure
        question, value, interval, measure, badge, finding = figure
        self.setAccessibleName(" ".join([question, badge.text if badge else "", measure, value, interval]))
        self.setToolTip(plain_tip(f"{finding}\n{explain(measure)}".strip()))
        self.update()

    def _draw(self, painter: QPainter, area: QRectF) -> None:
        question, value, interval, measure, badge, _ = self.figure
        left, top, right = PADDING - 1, area.center().y() - 30, area.right() - 11
        if badge:
            right -= badge_width(badge)
            draw_badge(painter, right, top + 11, badge)
        role = "medium" if width_of(question, "medium") < right - left else "rail"
        write(painter, QRectF(left, top, right - left, 22), question, role, "soft")
        taken = write(painter, QRectF(left, top + 26, 150, 34), value, "figure", "text" if badge else "edge") + 10
        for place, line in enumerate((interval, measure)):
            beside = QRectF(left + taken, top + 27 + 16 * place, area.width() - left - taken - 6, 16)
            write(painter, beside, line, "note", "muted")


class Banner(QFrame):
    """Something that the user should know, with what can be done about it. Hidden while it has nothing to say."""

    def __init__(self, kind: str = "warning") -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self.label, self._offers = text(wraps=True), row()
        self.buttons: list[Button] = []
        sign = emblem("warning-fill", 20, "warn", "") if kind == "warning" else emblem("info-fill", 20, "accent", "")
        self.setLayout(row(sign, (self.label, 1), self._offers, gap=12, margins=(PADDING, 8, 12, 8)))
        self.hide()

    def announce(self, words: str, offers: Mapping[str, Act] | None = None) -> None:
        clear(self._offers)
        self.buttons = [Button(label, act) for label, act in (offers or {}).items()]
        for button in self.buttons:
            self._offers.addWidget(button)
            button.show()
        self.label.setText(words)
        self.setVisible(bool(words))


class Message(QWidget):
    """In the place of something that is not there yet, or cannot be."""

    def __init__(self) -> None:
        super().__init__()
        self._picture = "hourglass"
        self._sign = Picture(
            lambda p, area: draw_icon(p, area.center().x() - 14, 14, self._picture, "muted", 28), 0, 28
        )
        self.label = text(tone="soft", wraps=True)
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(column(..., self._sign, self.label, ..., margins=(16, 0, 16, 8)))

    def say(self, words: str, picture: str = "info") -> None:
        self._picture = picture
        self.label.setText(words)
        self.update()
