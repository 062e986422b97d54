"""One page of the manual, with pictures that fit it."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QImage, QImageReader, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from pairfit_app.controls.lazy import take_turn
from pairfit_app.help import pages
from pairfit_app.help.pages import HOME, Place

REFIT_AFTER_MS = 100
_PICTURE = QTextDocument.ResourceType.ImageResource


class Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page of the manual")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # A steady width.
        self.place = HOME
        self._page = QTextDocument()
        self._fitted_width = 0
        self._refit = QTimer(self, singleShot=True, interval=REFIT_AFTER_MS)
        self._refit.timeout.connect(self._fit_pictures)

    def show_place(self, place: Place) -> None:
        self.place, page = place, pages.read(place.page)
        pages.typeset(page)
        shown, self._page = self._page, page
        self._fit_pictures()
        self.setDocument(page)
        shown.deleteLater()
        heading = pages.headings(page).get(place.section)
        self.scroll_to(heading.position() if heading else 0)

    @property
    def top(self) -> int:
        """The position in the text of the first line in sight."""
        return self.cursorForPosition(self.viewport().rect().topLeft()).position()

    def scroll_to(self, position: int) -> None:
        cursor = self.textCursor()
        cursor.setPosition(position)
        self.setTextCursor(cursor)
        self._page.size()  # Qt lays a long page out bit by bit, and would scroll only that far.
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + self.cursorRect().top() - 8 if position else 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.viewport().width() != self._fitted_width:
            self._refit.start()

    def _fit_pictures(self) -> None:
        """Each gets its room now, and is read in its turn: together they would stall the window."""
        page, self._fitted_width = self._page, self.viewport().width()
        room = self._fitted_width - round(2 * page.documentMargin())
        for block in pages.blocks(page):
            if "\N{OBJECT REPLACEMENT CHARACTER}" not in block.text():
                continue
            for fragment in pages.fragments(block):
                if (style := fragment.charFormat().toImageFormat()).isValid():
                    file = str(self.place.follow(style.name()).page)
                    whole = QImageReader(file).size()
                    size = whole * min(1, room / whole.width())
                    style.setWidth(size.width())
                    style.setHeight(size.height())
                    page.addResource(_PICTURE, QUrl(style.name()), _blank())
                    pages.restyle(fragment, page, style)
                    take_turn(self, partial(self._read_picture, page, style.name(), file, size))

    def _read_picture(self, page: QTextDocument, name: str, file: str, size: QSize) -> None:
        if page is self._page:
            picture = QImage(file).scaled(
                size * self.devicePixelRatio(), mode=Qt.TransformationMode.SmoothTransformation
            )
            page.addResource(_PICTURE, QUrl(name), picture)
            self.viewport().update()


def _blank() -> QImage:
    image = QImage(1, 1, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    return image
