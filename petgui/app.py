"""The `petgui` command. Child processes import this module too, so it loads Qt only when it opens the window."""

import argparse
import gc
import signal
import sys
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

from petcore.files import user_path
from petcore.study.presets import PRESETS
from petcore.version import VERSION

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from petgui.shell.window import Window


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="petgui", description="Open the PET Lab window.")
    parser.add_argument("--version", action="version", version=f"PET Lab {VERSION}")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "file", nargs="?", type=user_path, metavar="FILE", help="a study or a model to open, or a table to import"
    )
    what.add_argument("--preset", choices=PRESETS, help="start this study at once")
    parser.add_argument("--out", type=user_path, metavar="STUDY", help="where the preset's study is kept, or continued")
    args = parser.parse_args(arguments)
    if args.out and not args.preset:
        parser.error("--out needs --preset")
    if args.file and not args.file.is_file():
        parser.exit(2, f"petgui: there is no file {args.file}.\n")
    if args.out and not args.out.parent.is_dir():
        parser.exit(2, f"petgui: {args.out} cannot be written: there is no folder {args.out.parent}.\n")
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(arguments)
    app, window = launch()
    if args.file:
        window.lab.open_file(args.file)
    elif args.preset:
        window.lab.run_preset(args.preset, args.out)
    return app.exec()


def launch() -> "tuple[QApplication, Window]":
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from petgui.background.child import Children
    from petgui.shell.error_dialog import ErrorDialog
    from petgui.shell.window import Window

    # How long the GUI thread may wait for the GIL. Windows counts whole milliseconds, and would spin on 0.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0003)
    gc.set_threshold(2000, 10, 1000)  # a full collection holds up every thread for 70 ms, so make it rare
    app = QApplication(["petlab"], applicationName="PET Lab", applicationVersion=VERSION, desktopFileName="petlab")  # type: ignore[call-overload]
    app.setWindowIcon(QIcon(str(files("pet_resources") / "icon.svg")))
    children = Children.make()
    app.aboutToQuit.connect(children.close)
    window = Window(children)
    sys.excepthook = ErrorDialog(window).report
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    QTimer(window, interval=200, timeout=lambda: None).start()  # type: ignore[call-arg]  # Python sees a signal only while it runs
    window.show()
    return app, window
