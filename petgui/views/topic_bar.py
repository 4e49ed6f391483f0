"""The views of one step: the chief ones as tabs, and the rest under More."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QTabBar, QToolButton, QWidget

from petcore.report.exhibit import Topic
from petgui.common.widgets import horizontal


class TopicBar(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False, objectName="topics")  # type: ignore[call-arg]
        self.tabs.setAccessibleName("Views")
        self.more = QToolButton(text="More ▾", autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)  # type: ignore[call-arg]
        self.more.setObjectName("more")
        self.more.setMenu(QMenu(self.more, toolTipsVisible=True))
        self.more.menu().triggered.connect(lambda action: self.chosen.emit(action.data()))
        self.tabs.currentChanged.connect(lambda index: self.chosen.emit(self.tabs.tabData(index)))
        row = horizontal(self, spacing=0)
        row.addWidget(self.tabs)
        row.addWidget(self.more)

    def show_topics(self, topics: list[Topic], current: Topic) -> None:
        """A view from under More has a tab while it is shown."""
        tabs = [topic for topic in topics if topic.place == "tab"]
        tabs += [current] if current not in tabs else []
        self.tabs.blockSignals(True)
        while self.tabs.count() > len(tabs):
            self.tabs.removeTab(len(tabs))
        for place, topic in enumerate(tabs):
            if place == self.tabs.count():
                self.tabs.addTab("")
            self.tabs.setTabText(place, topic.label)
            self.tabs.setTabData(place, topic.name)
            self.tabs.setTabToolTip(place, topic.question)
        self.tabs.setCurrentIndex(tabs.index(current))
        self.tabs.blockSignals(False)
        self.tabs.setVisible(len(topics) > 1)
        self.more.menu().clear()
        for topic in topics:
            if topic.place == "more":
                action = self.more.menu().addAction(topic.label)
                action.setData(topic.name)
                action.setToolTip(topic.question)
        self.more.setVisible(not self.more.menu().isEmpty())
