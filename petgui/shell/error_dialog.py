"""What happens after an error that nothing expected: it is logged, and shown with details to copy."""

import logging
import platform
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from petcore.version import VERSION
from petgui.dialogs.common import message_box
from petgui.state.preferences import FOLDERS


class ErrorDialog(QObject):
    """`report` is for sys.excepthook, and may be called in any thread."""

    _occurred = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._showing = window, False
        self._occurred.connect(self._show)

    def report(self, _: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        system = f"PET Lab {VERSION}, Python {platform.python_version()}, {platform.platform()}"
        self._occurred.emit("".join([system, "\n", *traceback.format_exception(error)]))

    def _show(self, details: str) -> None:
        logged = _log(details)
        if self._showing:  # an error in painting would come again and again
            return
        self._showing = True
        text = f"Something unexpected went wrong. The fits that were saved are safe.\n\n{logged}"
        box = message_box(self._window, QMessageBox.Icon.Critical, text.strip())
        box.setDetailedText(details)
        copy = box.addButton("Copy Details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
        box.addButton(QMessageBox.StandardButton.Close)
        box.finished.connect(lambda: setattr(self, "_showing", False))
        box.open()


def _log(details: str) -> str:
    with suppress(OSError):
        path = FOLDERS.user_log_path / "petlab.log"
        handler = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.handle(logging.makeLogRecord({"msg": details}))
        handler.close()
        return f"The details are logged in {path}"
    return ""
