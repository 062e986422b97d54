"""The manual in a window of its own, which stays usable beside any step or dialog."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from pairfit_app.controls.basics import Message, button, column, named, row
from pairfit_app.controls.panel import FRAME
from pairfit_app.controls.reflow import move_to_the_right
from pairfit_app.help import pages
from pairfit_app.help.pages import HOME, Place
from pairfit_app.help.reader import Reader

CLEAR_OF_STOP_PX = 270
"""The guide's pictures show a Stop button, so the real one must stay in sight."""


class ManualWindow(QWidget):
    """It is no dialog, so Esc stops the sound and leaves it open."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("pairfit manual")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._history: list[tuple[Place, int]] = []
        """Each place that was left, and how far down its page."""
        self.reader, self.message = Reader(), Message()
        self.back = button("&Back", self._go_back)
        self.search = named(QLineEdit(placeholderText="Find in the manual"), "Find in the manual")
        self.contents = named(QTreeWidget(), "Contents")
        self.contents.setHeaderHidden(True)
        self.contents.setRootIsDecorated(False)
        self.contents.setObjectName("contents")
        self.contents.setIndentation(12)
        self._entries = self._list_pages()
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 12)

        self.reader.anchorClicked.connect(self._follow)
        self.search.returnPressed.connect(self._find)
        self.contents.itemClicked.connect(self._choose)
        self.contents.itemActivated.connect(self._choose)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Back, self, self.back.click)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)
        tools = row(self.back, self.search, button("Find &next", self._find))
        layout = row(self.contents, column(tools, self.message, self.reader))
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        room = self.screen().availableSize() - FRAME - QSize(CLEAR_OF_STOP_PX, 0)
        self.resize(QSize(1080, 700).boundedTo(room))
        move_to_the_right(self, self.screen())
        self.reader.setFocus()

    def go_to(self, place: Place) -> None:
        if not self.reader.document().isEmpty():
            self._history.append((self.reader.place, self.reader.top))
        self._show(place)

    def _list_pages(self) -> dict[Path, QTreeWidgetItem]:
        entries = {HOME.page: QTreeWidgetItem(self.contents, ["Contents"])}
        bold = self.font()
        bold.setBold(True)
        for part, titles in pages.contents().items():
            heading = QTreeWidgetItem(self.contents, [part])
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            heading.setFont(0, bold)
            entries |= {page: QTreeWidgetItem(heading, [title]) for page, title in titles.items()}
        self.contents.ensurePolished()  # Rows keep the height that they have when they open.
        self.contents.expandAll()
        return entries

    def _show(self, place: Place) -> None:
        self.message.say("")
        self.reader.show_place(place)
        self.contents.setCurrentItem(self._entries.get(place.page, self._entries[HOME.page]))
        self.back.setEnabled(bool(self._history))

    def _go_back(self) -> None:
        place, top = self._history.pop()
        self._show(place)
        self.reader.scroll_to(top)

    def _choose(self, item: QTreeWidgetItem) -> None:
        for page, entry in self._entries.items():
            if entry is item and page != self.reader.place.page:
                self.go_to(Place(page))

    def _follow(self, url: QUrl) -> None:
        if not url.isRelative():
            QDesktopServices.openUrl(url)
        elif (place := self.reader.place.follow(url.toString())).is_in_manual:
            self.go_to(place)
        else:
            self.message.say(f"{place.page.name} comes with pairfit's source code.")

    def _find(self) -> None:
        """Further down this page, and then on each other page in turn."""
        words = self.search.text().strip()
        self.message.say("")
        if not words or self.reader.find(words):
            return
        order, here = list(self._entries), self.reader.place.page
        after = order.index(here) + 1 if here in order else 0
        for page in order[after:] + order[:after]:
            if words.casefold() in pages.read(page).toPlainText().casefold():
                self.go_to(Place(page))
                self.reader.find(words)
                return
        self.message.say(f"“{words}” is not in the manual.")


@cache
def manual_window() -> ManualWindow:
    """It has no parent, since a dialog holds up every window of its parent's."""
    return ManualWindow()


def show_manual(link: str = "") -> None:
    """`link` is as the contents page would write it."""
    window = manual_window()
    window.showNormal() if window.isMinimized() else window.show()
    window.go_to(HOME.follow(link))
    window.raise_()
    window.activateWindow()
