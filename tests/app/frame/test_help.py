"""The manual, as the Help menu shows it."""

import sys

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from pairfit.version import VERSION
from pairfit_app.help import pages
from pairfit_app.help.pages import HOME, MANUAL, Place
from pairfit_app.help.reader import Reader
from pairfit_app.help.window import manual_window, show_manual
from pairfit_app.safeguard import Safeguard
from pairfit_app.sidebar import STEP_NAMES, STEPS
from tests.app.driver import wait


@pytest.fixture
def manual(qapp):
    manual_window.cache_clear()
    window = manual_window()
    window.resize(800, 300)
    yield window
    window.close()


def top_line(reader):
    return reader.document().findBlock(reader.top).text()


def test_f1_opens_the_guide_at_each_step(app, manual):
    for step in STEPS:
        app.step(step)
        app.window.activateWindow()
        wait(app.window.isActiveWindow)
        QTest.keyClick(app.window, Qt.Key.Key_F1)
        assert manual.isVisible()
        assert manual.reader.textCursor().block().text() == f"{step + 1}. {STEP_NAMES[step]}"
        assert 0 <= manual.reader.cursorRect().top() < 20


@pytest.mark.usefixtures("qapp")
def test_the_contents_list_every_page_and_every_link_within_the_manual_arrives():
    files = set(MANUAL.rglob("*.md"))
    assert {page for part in pages.contents().values() for page in part} == files - {HOME.page}
    documents = {file: pages.read(file) for file in files}
    headings = {file: {"", *pages.headings(document)} for file, document in documents.items()}
    for file, document in documents.items():
        for block in pages.blocks(document):
            for fragment in pages.fragments(block):
                link = fragment.charFormat().anchorHref()
                if link and QUrl(link).isRelative():
                    page, section = Place(file).follow(link)
                    assert page.exists(), (file.name, link)
                    assert section in headings.get(page, {section}), (file.name, link)


def test_back_returns_to_the_line_that_was_left(manual):
    show_manual("guide/first-fitting.md#4-check")
    line = top_line(manual.reader)
    assert not manual.back.isEnabled()
    manual.reader.anchorClicked.emit(QUrl("problems.md"))
    assert manual.reader.place.page.name == "problems.md"
    manual.back.click()
    assert top_line(manual.reader) == line


def test_only_a_web_link_leaves_the_manual(manual, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    show_manual()
    for link in ("../pyproject.toml", "https://example.org/"):
        manual.reader.anchorClicked.emit(QUrl(link))
    assert (manual.reader.place, opened) == (HOME, [QUrl("https://example.org/")])
    assert "source code" in manual.message.text()


def test_find_goes_on_through_other_pages(manual):
    show_manual()
    manual.search.setText("level CHECK")
    visited = set()
    while len(visited) < 2:
        QTest.keyClick(manual.search, Qt.Key.Key_Return)
        assert manual.reader.textCursor().selectedText().lower() == "level check"
        visited.add(manual.reader.place.page)
    manual.search.setText("<b>xyzzy")
    QTest.keyClick(manual.search, Qt.Key.Key_Return)
    wait(lambda: "not in the manual" in manual.message.text())


def test_a_wide_picture_fits_the_page_at_any_width(qtbot, tmp_path):
    picture = QImage(2000, 1000, QImage.Format.Format_RGB32)
    picture.fill(QColor("magenta"))
    picture.save(str(tmp_path / "wide.png"))
    (tmp_path / "page.md").write_text("![A picture](wide.png)\n")
    qtbot.addWidget(reader := Reader())
    reader.show()
    reader.show_place(Place(tmp_path / "page.md"))
    for width in (700, 400):
        reader.resize(width, 500)

        def is_drawn_to_the_margin(width=width):
            seen = reader.grab().toImage()
            return [seen.pixelColor(x, 100) == QColor("magenta") for x in (width - 50, width - 30)]

        wait(lambda: is_drawn_to_the_margin() == [True, False], 10)
        cursor = QTextCursor(reader.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        shown = cursor.charFormat().toImageFormat()
        assert shown.width() == pytest.approx(2 * shown.height(), abs=1)


def test_escape_in_the_manual_stops_the_sound(app, manual, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    Safeguard(app.window)
    app.connect()
    show_manual()
    wait(manual.isActiveWindow)
    stops = []
    monkeypatch.setattr(app.backend, "stop", lambda: stops.append(True))
    QTest.keyClick(manual.windowHandle(), Qt.Key.Key_Escape)
    assert (stops, manual.isVisible()) == ([True], True)


def test_f1_works_in_a_dialog_too(app, manual, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    Safeguard(app.window)
    app.menu("Records…")
    wait(app.dialog.isActiveWindow)
    QTest.keyClick(app.dialog.windowHandle(), Qt.Key.Key_F1)
    assert (manual.isVisible(), manual.reader.place.section) == (True, "1-client")


def test_about_gives_the_version_the_licence_and_the_limits(app):
    app.menu("About")
    words = " ".join(label.text() for label in app.dialog.findChildren(QLabel))
    assert all(each in words for each in (VERSION, "MIT", "not a certified medical device"))
