"""The manual's Markdown pages, read into documents that Qt can show."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFragment,
    QTextTable,
    QTextTableFormat,
)

import pairfit_manual
from pairfit_app.controls.theme import colours

MANUAL = Path(pairfit_manual.__path__[0]).resolve()
CONTENTS = "README.md"
TEXT_PX = 14
PARAGRAPH_GAP_PX = 10


class Place(NamedTuple):
    page: Path
    section: str = ""
    """A heading's anchor."""

    def follow(self, link: str) -> "Place":
        url = QUrl(link)
        page = (self.page.parent / url.path()).resolve() if url.path() else self.page
        return Place(page, url.fragment())

    @property
    def is_in_manual(self) -> bool:
        return self.page.is_relative_to(MANUAL) and self.page.is_file()


HOME = Place(MANUAL / CONTENTS)


def anchor(heading: str) -> str:
    """As GitHub makes it, so that the same links work there and here."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def read(page: Path) -> QTextDocument:
    document, text = QTextDocument(), page.read_text(encoding="utf-8")
    font = QFont()
    font.setPixelSize(TEXT_PX)
    document.setDefaultFont(font)
    document.setUndoRedoEnabled(False)
    if page.suffix == ".md":
        document.setMarkdown(text)
    else:
        document.setPlainText(text)
    return document


def blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def fragments(block: QTextBlock) -> list[QTextFragment]:
    return [each.fragment() for each in block]  # type: ignore[attr-defined]


def headings(document: QTextDocument) -> dict[str, QTextBlock]:
    """By their anchors."""
    found: dict[str, QTextBlock] = {}
    for block in blocks(document):
        if block.blockFormat().headingLevel():
            found.setdefault(anchor(block.text()), block)
    return found


def contents() -> dict[str, dict[Path, str]]:
    """Under each heading of the contents page, the pages that it links to, with their titles."""
    parts: dict[str, dict[Path, str]] = {}
    document, part = read(HOME.page), ""
    for block in blocks(document):
        if block.blockFormat().headingLevel():
            part = block.text()
        for fragment in fragments(block):
            page = HOME.follow(fragment.charFormat().anchorHref()).page
            is_listed = page == HOME.page or any(page in pages for pages in parts.values())
            if page.suffix == ".md" and Place(page).is_in_manual and not is_listed:
                parts.setdefault(part, {})[page] = fragment.text()
    return parts


def typeset(document: QTextDocument) -> None:
    """Qt leaves paragraphs cramped, tables with double rules, and code too wide for the page."""
    document.setDocumentMargin(24)
    for block in blocks(document):
        cursor, style = QTextCursor(block), block.blockFormat()
        if cursor.currentTable():
            continue
        above = below = PARAGRAPH_GAP_PX
        if style.headingLevel():
            above = 22 if block.position() else 0
        elif block.textList():
            above = below = 4
        elif _is_code(block):
            style.setBackground(QColor(colours().window))
            style.setNonBreakableLines(False)
            above, below = above * (not _is_code(block.previous())), 0
        style.setTopMargin(above)
        style.setBottomMargin(below)
        cursor.setBlockFormat(style)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            frame.setFormat(_ruled(frame.format()))


def restyle(fragment: QTextFragment, document: QTextDocument, style: QTextCharFormat) -> None:
    cursor = QTextCursor(document)
    cursor.setPosition(fragment.position())
    cursor.setPosition(fragment.position() + fragment.length(), QTextCursor.MoveMode.KeepAnchor)
    cursor.setCharFormat(style)


def _is_code(block: QTextBlock) -> bool:
    return block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeFence)


def _ruled(style: QTextTableFormat) -> QTextTableFormat:
    style.setBorder(1)
    style.setBorderCollapse(True)
    style.setBorderBrush(QColor(colours().line))
    style.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
    style.setCellSpacing(0)
    style.setCellPadding(5)
    style.setTopMargin(8)
    style.setBottomMargin(8)
    return style
