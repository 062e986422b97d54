"""Render the icon, and the tick of a ticked box in each theme."""

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from pairfit_app.controls.theme import DARK, LIGHT
from pairfit_assets import ASSETS


def render(svg: str, pixels: int, name: str) -> None:
    image = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    image.save(str(ASSETS / name))


def main() -> None:
    render((ASSETS / "icon.svg").read_text(encoding="utf-8"), 256, "icon.png")
    tick = (ASSETS / "tick.svg").read_text(encoding="utf-8")
    for theme in (LIGHT, DARK):
        render(tick.replace("white", theme.on_accent), 56, theme.tick)


if __name__ == "__main__":
    main()
