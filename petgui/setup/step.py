"""The Data step: the setup on the left, and the ticked table beside it."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter

from petgui.background.messages import ViewData
from petgui.setup.panel import SetupPanel
from petgui.views.page import Page


class DataStep(QSplitter):
    def __init__(self, setup: SetupPanel) -> None:
        super().__init__(childrenCollapsible=False)
        self.setup, self.page = setup, Page()
        self.addWidget(setup)
        self.addWidget(self.page)
        self.setStretchFactor(1, 1)
        self.setSizes([350, 930])
        self._described: object = None  # the uses of the table that was last asked about
        for signal in (setup.tables.examined, setup.datasets.changed):
            signal.connect(self._describe)
        setup.tables.described.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._describe()

    def _describe(self) -> None:
        tables, n_ticked = self.setup.tables, len(self.setup.datasets.ticked())
        if not self.isVisible() or (tables.own and self._described is tables.uses):
            return
        self._described = tables.uses
        if tables.own:
            self.page.show_message(tables.own.name, "Looking at the rows…")
            tables.describe()
        elif n_ticked:
            self.page.show_message(f"{n_ticked} data sets", "Tick just one to see its rows, and more ways to test.")
        else:
            self.page.show_message("No data yet", "Add a file of your own, or tick some built-in data sets.")

    def _show(self, reply: ViewData | str) -> None:
        if isinstance(reply, str):
            self.page.show_message("This cannot be shown", reply)
        else:
            self.page.show_exhibit(reply, as_numbers=False)
