"""Colours and the style sheet, in a light and a dark theme."""

from dataclasses import dataclass

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from pairfit_assets import ASSETS


@dataclass(frozen=True)
class Colours:
    """Series also differ in symbol or dash, so no meaning rests on colour alone."""

    window: str
    card: str
    text: str
    muted: str
    line: str
    accent: str
    on_accent: str
    tint: str
    good: str
    warning: str
    warning_tint: str
    danger: str
    danger_tint: str
    right: str
    left: str
    unaided: str
    personalised: str
    adjusted: str
    tick: str
    """The file that holds a tick in `on_accent`."""


LIGHT = Colours(
    window="#f2f4f6", card="#ffffff", text="#1b2430", muted="#566170", line="#d3d9e0",
    accent="#0b6b78", on_accent="#ffffff", tint="#e0f0f2", good="#1b6e3d",
    warning="#7a4b00", warning_tint="#fff1d2", danger="#b3261e", danger_tint="#fde6e4",
    right="#c62828", left="#1556c0", unaided="#7b8594",
    personalised="#0b6b78", adjusted="#6b3fa0", tick="tick_light.png",
)  # fmt: skip
DARK = Colours(
    window="#171b21", card="#222830", text="#e7ebf0", muted="#a3aebc", line="#3c4552",
    accent="#55c2d0", on_accent="#0b1d20", tint="#213b41", good="#72d194",
    warning="#ffd07a", warning_tint="#3f3217", danger="#ff9088", danger_tint="#47231f",
    right="#ff7b72", left="#79b0ff", unaided="#98a2b0",
    personalised="#55c2d0", adjusted="#c5a3f5", tick="tick_dark.png",
)  # fmt: skip

_STYLE = """
QFrame#card {{ background: {c.card}; border: 1px solid {c.line}; border-radius: 8px; }}
QFrame#card[chosen="true"] {{ border: 1px solid {c.accent}; background: {c.tint}; }}
QRadioButton#heading {{ font-size: 16px; font-weight: 600; }}
#right {{ color: {c.right}; font-weight: 600; }}
#left {{ color: {c.left}; font-weight: 600; }}
QFrame#sidebar {{ background: {c.card}; border-right: 1px solid {c.line}; }}
QLabel#title {{ font-size: 20px; font-weight: 600; }}
QLabel#heading {{ font-size: 14px; font-weight: 600; }}
QLabel#figure {{ font-size: 26px; font-weight: 600; }}
QLabel#lede {{ font-size: 16px; }}
QLabel#muted {{ color: {c.muted}; }}
#info, #warning, #error {{ padding: 6px 10px; border-radius: 6px; }}
#info {{ background: {c.tint}; }}
#warning {{ background: {c.warning_tint}; }}
#error {{ background: {c.danger_tint}; }}
#warning, #warning > QLabel {{ color: {c.warning}; }}
#error, #error > QLabel {{ color: {c.danger}; }}
QPushButton {{ background: {c.card}; border: 1px solid {c.line}; border-radius: 6px;
    padding: 6px 12px; }}
QPushButton:hover, QPushButton:checked {{ background: {c.tint}; border-color: {c.accent}; }}
QPushButton#primary {{ background: {c.accent}; color: {c.on_accent}; border-color: {c.accent};
    font-weight: 600; }}
QPushButton#remedy {{ padding: 1px 10px; }}
QPushButton#stepper {{ padding: 3px 10px; font-weight: 600; }}
QPushButton#stop {{ background: #b3261e; color: white; border-color: #b3261e; font-size: 18px;
    font-weight: 700; padding: 16px 8px; }}
QPushButton:focus, QPushButton#primary:focus, QPushButton#stop:focus {{
    border: 2px solid {c.text}; }}
QPushButton:disabled, QPushButton#primary:disabled {{ background: {c.window}; color: {c.unaided};
    border-color: {c.line}; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; right: 6px; }}
QPushButton#step {{ background: transparent; border: 2px solid transparent; font-size: 15px;
    padding: 5px 6px; text-align: left; }}
QPushButton#step:hover, QPushButton#step:checked {{ background: {c.tint}; }}
QPushButton#step:checked {{ font-weight: 600; }}
QPushButton#step:focus {{ border-color: {c.accent}; }}
QRadioButton::indicator, QCheckBox::indicator, QAbstractItemView::indicator, QMenu::indicator {{
    width: 14px; height: 14px; border: 1px solid {c.muted}; border-radius: 3px;
    background: {c.card}; }}
QRadioButton::indicator:disabled, QCheckBox::indicator:disabled,
QAbstractItemView::indicator:disabled, QMenu::indicator:disabled {{ border-color: {c.line}; }}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked, QMenu::indicator:checked {{
    image: url(assets:{c.tick}); background: {c.accent}; border-color: {c.accent}; }}
QCheckBox::indicator:checked:disabled, QAbstractItemView::indicator:checked:disabled,
QMenu::indicator:checked:disabled {{ background: {c.unaided}; border-color: {c.unaided}; }}
QRadioButton::indicator, QMenu::indicator:exclusive {{ border-radius: 8px; }}
QRadioButton::indicator:checked, QMenu::indicator:exclusive:checked {{ image: none;
    background: {dot}; border-color: {c.accent}; }}
QRadioButton::indicator:checked:disabled, QMenu::indicator:exclusive:checked:disabled {{
    background: {grey_dot}; border-color: {c.unaided}; }}
QRadioButton:focus, QCheckBox:focus {{ background: {c.tint}; }}
QTreeView#contents {{ background: {c.window}; border: none; }}
QTreeView#contents::item, QListWidget::item {{ padding: 3px; }}
QListWidget::item:selected, QTreeView#contents::item:selected {{ background: {c.accent};
    color: {c.on_accent}; }}
QLineEdit, QPlainTextEdit, QListWidget {{ background: {c.card}; border: 1px solid {c.line};
    border-radius: 3px; padding: 2px; }}
QLineEdit:focus, QPlainTextEdit:focus, QListWidget:focus {{ border-color: {c.accent}; }}
QLineEdit:disabled, QPlainTextEdit:disabled {{ background: {c.window}; }}
QScrollBar {{ background: {c.window}; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {c.unaided}; border-radius: 4px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QScrollArea {{ border: none; }}
QProgressBar {{ background: {c.line}; border: none; border-radius: 4px; max-height: 8px; }}
QProgressBar::chunk {{ background: {c.accent}; border-radius: 4px; }}
QTableView {{ border: 1px solid {c.line}; gridline-color: {c.line}; }}
QHeaderView::section {{ background: {c.window}; color: {c.muted}; border: none; padding: 3px 6px; }}
QTableCornerButton::section {{ background: {c.window}; border: none; }}
QTabWidget::pane {{ border: none; }}
QTabBar::tab {{ padding: 6px 14px; border-bottom: 2px solid transparent; color: {c.muted}; }}
QTabBar::tab:selected {{ border-bottom-color: {c.accent}; color: {c.text}; }}
QTabBar::tab:selected:focus {{ background: {c.tint}; }}
"""


def colours() -> Colours:
    """The colours that suit the application's palette."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(app: QApplication, dark: bool | None = None) -> None:
    """Style the application, as the system is unless told. Call it before making widgets."""
    if dark is None:
        dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark or colours() is DARK
    c = DARK if dark else LIGHT
    app.setStyle("Fusion")
    palette = QPalette(QColor(c.card), QColor(c.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.card, (role.Base, role.ToolTipBase)),
        (c.window, (role.AlternateBase,)),
        (c.accent, (role.Highlight, role.Accent, role.Link)),
        (c.on_accent, (role.HighlightedText,)),
        (c.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(c.unaided))
    app.setPalette(palette)
    if dark:  # Fusion draws a field's frame darker than this colour, where it would be lost.
        palette.setColor(role.Window, QColor(c.line).lighter(140))
        app.setPalette(palette, "QAbstractSpinBox")  # type: ignore[arg-type]  # Its stub says bytes.
    QDir.setSearchPaths("assets", [str(ASSETS)])  # A style sheet cannot spell every path.
    app.setStyleSheet(_STYLE.format(c=c, dot=_dot(c.accent, c), grey_dot=_dot(c.unaided, c)))


def _dot(colour: str, c: Colours) -> str:
    centred = "cx: 0.5, cy: 0.5, fx: 0.5, fy: 0.5, radius: 0.5"
    return f"qradialgradient({centred}, stop: 0.48 {colour}, stop: 0.6 {c.card})"
