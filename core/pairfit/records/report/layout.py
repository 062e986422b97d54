"""The blocks of a PDF. Typst sets them by `layout.typ`, as data: no text is read as markup."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import typst

from pairfit.charts.chart import DASHES, Chart, Series, Symbol, role_name
from pairfit.languages import ENGLISH
from pairfit.records.report.palette import COLOURS

Block = dict[str, Any] | Sequence["Block"]
"""A sequence is its blocks, one below another. Lengths are in points."""
Part = tuple[Sequence[str], Block]
"""The lines of a footer, and the blocks on its pages."""
Style = Literal["body", "strong", "muted", "small", "title", "headline", "lead"]


def text(words: str, style: Style = "body", colour: str | None = None) -> Block:
    return {"kind": "text", "words": words, "style": style, "role": colour}


def masthead(title: str, clinic: str, details: Iterable[str]) -> Block:
    lines = list(filter(None, details))
    return {"kind": "masthead", "title": title, "clinic": clinic, "details": lines}


def heading(words: str) -> Block:
    return {"kind": "heading", "words": words}


def bullets(items: Iterable[str]) -> Block:
    return {"kind": "bullets", "items": list(items)}


def panel(*blocks: Block) -> Block:
    """Blocks on a tint."""
    return {"kind": "panel", "blocks": blocks}


def together(*blocks: Block) -> Block:
    """Blocks on one page."""
    return {"kind": "together", "blocks": blocks}


def section(title: str, *blocks: Block, may_break: bool = False) -> Block:
    """A heading and its blocks, on one page. Any that could outgrow a page `may_break`."""
    return {"kind": "section", "title": title, "blocks": blocks, "may_break": may_break}


def box(cautions: Iterable[str]) -> Block:
    return {"kind": "box", "cautions": list(cautions)}


def advice_box(advice: Block, cautions: Iterable[str]) -> Block:
    """The two are joined, so that neither is read without the other."""
    return {"kind": "advice", "advice": advice, "cautions": list(cautions)}


def facts(rows: Iterable[tuple[str, str]], label_width: float = 80) -> Block:
    """Labels beside their text."""
    return {"kind": "facts", "rows": list(rows), "label_width": label_width}


def columns(blocks: Sequence[Block], shares: Sequence[float] = ()) -> Block:
    return {"kind": "columns", "blocks": blocks, "shares": shares or [1] * len(blocks)}


def numbers(
    rows: Sequence[Sequence[str]],
    labels: int,
    changes_in: str | None = None,
    groups: Sequence[tuple[str, str]] = (),
) -> Block:
    """A header and rows, which start with `labels` cells.

    A cell with a bracket is stressed in the colour `changes_in`. The other columns are shared
    equally among any `groups`, each a colour and a title.
    """
    style = {"labels": labels, "changes_in": changes_in, "groups": groups}
    return {"kind": "numbers", "rows": rows, **style}


def blanks(*labels: str) -> Block:
    """Lines to write on."""
    return {"kind": "blanks", "labels": labels}


def key(roles: Iterable[str] = (), symbols: Mapping[str, Sequence[Symbol]] | None = None) -> Block:
    """The meaning of charts' lines and symbols."""
    named = [(role, role_name(role)) for role in roles]
    return {"kind": "key", "roles": named, "symbols": symbols or {}}


def plot(chart: Chart, height: float = 150, title: str = "", colour: str = "text") -> Block:
    def placed(series: Sequence[Series]) -> list[Any]:
        return [(role, chart.place(x, y, panel).tolist()) for role, x, y, panel in series]

    return {
        "kind": "plot",
        "title": title or chart.title,
        "colour": colour,
        "height": height,
        "x": {"label": chart.x.label, "ticks": chart.x_ticks, "panels": chart.panel_titles},
        "y": {"label": chart.y.label, "ticks": chart.y_ticks},
        "areas": placed(chart.areas),
        "lines": placed(chart.lines),
        "marks": [(symbol, chart.place(x, y)[0].tolist()) for symbol, x, y in chart.marks],
    }


def typeset(
    title: str, parts: Sequence[Part], language: str = ENGLISH, *, fills_one_page: bool = False
) -> bytes:
    """PDF/A, for archives. It refuses a letter that no font has: then, a plain PDF that says so.

    A part that `fills_one_page` is set in the largest type that keeps it there.
    """
    options = {"title": title, "language": language, "fills_one_page": fills_one_page}
    # matplotlib ships the font. Importing it would take longer than the whole report.
    package = find_spec("matplotlib")
    assert package is not None
    shipped = Path(package.origin or "").parent / "mpl-data" / "fonts" / "ttf"
    with TemporaryDirectory() as folder:
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copyfile(shipped / name, Path(folder, name))
        with suppress(typst.TypstError):
            return _compiled(options, parts, folder, ["a-2b"])
    # The whole folder has Unicode's Last Resort font, whose boxes can be copied as the letters.
    noted = [(footer, [blocks, _missing_letters(blocks)]) for footer, blocks in parts]
    return _compiled(options, noted, str(shipped), [])


def _compiled(
    options: dict[str, Any], parts: Sequence[Part], font_folder: str, standards: Any
) -> bytes:
    report = options | {"parts": parts, "colours": COLOURS, "dashes": DASHES}
    template = Path(__file__).with_suffix(".typ").read_bytes()
    fonts = typst.Fonts(include_embedded_fonts=False, font_paths=[font_folder])
    inputs = {"report": json.dumps(report)}
    return typst.compile(template, font_paths=fonts, sys_inputs=inputs, pdf_standards=standards)


def _missing_letters(blocks: Block) -> Block:
    from pairfit.records.report.fonts import code_of, family_with

    letters = dict.fromkeys(json.dumps(blocks, ensure_ascii=False))
    codes = " ".join(code_of(letter) for letter in letters if not family_with(letter))
    note = "This computer had no font for the letters shown as boxes. They can be copied as text."
    return box([f"{note} Their codes: {codes}"] if codes else [])
