"""A table with a role for each column and row, and the values that those roles pick out.

Each value takes its ear, test and frequency from its column, or else from its row, or else from
the last title above it. That one rule covers frequencies down or across, a row per point, a row
per patient and a block per ear.
"""

from bisect import bisect
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pairfit.errors import InputError
from pairfit.hearing.formats.tabular.columns import Column, propose_roles
from pairfit.hearing.formats.tabular.headings import column_headings, find_headings, is_title
from pairfit.hearing.formats.tabular.labels import parse_frequency, parse_label
from pairfit.hearing.formats.tabular.roles import (
    NOT_UNDERSTOOD,
    OTHER_TEST,
    Holds,
    Layout,
    Role,
    Subject,
    role_of,
    title_role,
)
from pairfit.hearing.formats.tabular.words import YES
from pairfit.hearing.points import is_missing, parse_reading
from pairfit.tables.cells import Rows, cell_name, column_name, quoted

_over = lru_cache(maxsize=4096)(Role.over)


class Block(NamedTuple):
    """The rows from one heading to the next. Those above the first heading have no columns."""

    rows: range
    columns: list[Column]
    columns_by_role: dict[Holds, list[int]]

    def holding(self, *kinds: Holds) -> list[int]:
        return [at for kind in kinds for at in self.columns_by_role.get(kind, ())]


class Value(NamedTuple):
    row: int
    column: int
    text: str
    role: Role

    @property
    def cell(self) -> str:
        return cell_name(self.row, self.column)

    def require_frequency(self) -> float:
        """Refuses a value whose role is in any doubt."""
        if self.role.holds == "nothing":
            raise InputError(
                f"Cell {self.cell} holds {quoted(self.text)} but its column has no heading, so "
                f"the row's values may be in the wrong columns. Check cell {self.cell}."
            )
        if self.role.doubt:
            raise InputError(f"Cell {self.cell} {self.role.doubt}")
        if self.role.frequency_hz is None:
            raise InputError(f"Nothing says which frequency cell {self.cell} is for.")
        return self.role.frequency_hz


class Table:
    """Roles are proposed in turn for headings, columns and rows. The layout overrules each."""

    def __init__(
        self, rows: Rows, subject: Subject, layout: Layout | None = None, sheet: str = ""
    ) -> None:
        self.rows, self.subject, self.layout, self.sheet = rows, subject, dict(layout or {}), sheet
        self.found_headings = find_headings(rows)
        self.labels = [""] * len(rows)
        """The words that say what each row is."""
        self.own_roles = [Role("ignored")] * len(rows)
        self.row_roles = list(self.own_roles)
        """Each row's own role, with what the titles above it say."""
        self._headings = set(self.found_headings)
        if self.layout:
            self._take_headings_from_layout()
        self.blocks = self._blocks()
        self._give_rows_their_roles()

    def heading_key(self, index: int) -> str:
        return "headings " + " | ".join(filter(None, self.rows[index]))

    def place_key(self, index: int) -> str:
        return f"{self.sheet} row {index + 1}".strip()

    def label_key(self, index: int) -> str:
        return f"label {self.labels[index]}"

    def block_of(self, index: int) -> Block:
        return self.blocks[bisect(self.blocks, index, key=lambda block: block.rows.start) - 1]

    def values(self, block: Block, index: int) -> list[Value]:
        """A row's values, empty ones included."""
        row, row_role = self.rows[index], self.row_roles[index]
        if row_role.holds != "values":
            return []
        values, frequencies = [], block.holding("frequency")
        stray = [at for at in block.holding("nothing") if parse_reading(row[at])]
        for at in stray + block.holding("values"):
            role = _over(block.columns[at].role, row_role)
            if frequencies:
                # Two lists can stand side by side, each with its own frequencies.
                nearest = max((each for each in frequencies if each < at), default=frequencies[0])
                role = _over(role, self._frequency_role(row[nearest]))
            values.append(Value(index, at, row[at], role))
        return values

    def _take_headings_from_layout(self) -> None:
        for index in range(len(self.rows)):
            given = self.layout.get(self.heading_key(index))
            if given and given.holds == "headings":
                self._headings.add(index)
            elif given:
                self._headings.discard(index)

    def _blocks(self) -> list[Block]:
        filled = [index for index, row in enumerate(self.rows) if any(row)]
        starts = [
            index
            for above, index in pairwise([-1, *filled])
            if index in self._headings and above not in self._headings
        ]
        bounds = sorted({0, *starts, len(self.rows)})
        return [self._block(range(top, end)) for top, end in pairwise(bounds)]

    def _block(self, span: range) -> Block:
        tops = [index for index in span if index in self._headings]
        if self._headings and not tops:
            return Block(span, [], {})
        headings = column_headings([self.rows[i] for i in tops] or [[""] * len(self.rows[0])])
        columns = []
        for at, text in enumerate(headings):
            name = text if text and headings.count(text) == 1 else f"{column_name(at)}: {text}"
            columns.append(Column(text, cell_name(max(tops, default=0), at), f"column {name}"))
        body = [self.rows[i] for i in span if i not in self._headings]
        body = [row for row in body if any(row) and not is_title(row)]
        block = Block(span, [], {})
        for at, proposed in enumerate(propose_roles(columns, body, self.subject)):
            role = self.layout.get(columns[at].key, proposed)
            block.columns.append(columns[at]._replace(role=role))
            block.columns_by_role.setdefault(role.holds, []).append(at)
        return block

    def _give_rows_their_roles(self) -> None:
        title, unknown_title = Role(), ""
        for block in self.blocks:
            for index in (index for index in block.rows if any(self.rows[index])):
                if index in self._headings:
                    given = self.layout.get(self.heading_key(index))
                    role = given or self._heading_role(self.rows[index])
                    if unknown_title:  # This block may be another test's.
                        title = title.doubted(f"is under the unknown title {unknown_title}.")
                else:
                    proposed = self._row_role(block, index)
                    keys = self.place_key(index), self.label_key(index)
                    given = self.layout.get(keys[0]) or self.layout.get(keys[1])
                    role = given or proposed
                is_unknown = role.why_ignored == NOT_UNDERSTOOD and is_title(self.rows[index])
                unknown_title = quoted(self.labels[index]) if is_unknown and block.columns else ""
                self.own_roles[index] = role
                if role.holds in ("title", "headings") and role != Role("headings"):
                    # An ear holds until the next ear, and a test until the next title without one.
                    kept = title._replace(doubt="") if role.ear else Role(ear=title.ear)
                    title = role._replace(holds="values").over(kept)
                elif role.holds == "values":
                    role = _over(role, title._replace(why_ignored="", doubt="") if given else title)
                    role = role._replace(holds="ignored") if role.why_ignored else role
                self.row_roles[index] = role

    def _heading_role(self, row: list[str]) -> Role:
        """The corner of "Left, 250, 500" is a title."""
        corner, *others = filter(None, row)
        role = title_role(corner, self.subject)
        is_corner = others and parse_frequency(others[0]) and parse_label(others[0]).frequency_hz
        if is_corner and role.holds == "title" and not role.why_ignored:
            return role._replace(holds="headings")
        return Role("headings")

    def _row_role(self, block: Block, index: int) -> Role:
        row = self.rows[index]
        if is_title(row) or (not block.columns and self.subject == "targets"):
            self.labels[index] = " ".join(filter(None, row))
            return title_role(self.labels[index], self.subject)
        if not block.columns:
            return Role("ignored", why_ignored="above the headings")
        label = self.labels[index] = self._label(block, index)
        role = role_of(label, self.subject)._replace(unheard=False)
        if self._is_note(block, index, role):
            return Role("ignored", why_ignored="a note or a summary")
        if any(row[at].lower() in YES for at in block.holding("aided")):
            return role._replace(holds="ignored", why_ignored=OTHER_TEST)
        must_ask = not role.ear or role.test == "discomfort" or self.subject == "targets"
        if role.why_ignored == NOT_UNDERSTOOD and must_ask:
            return role.doubted(f"is labelled {quoted(label)}, which is not understood.")
        return role

    def _label(self, block: Block, index: int) -> str:
        texts = [self.rows[index][at] for at in block.holding("labels")]
        # Right, merged beside its rows AC and BC, is saved in the first of them.
        if texts[1:] and not texts[0] and texts[1] and " / " in self.labels[index - 1]:
            texts[0] = self.labels[index - 1].partition(" / ")[0]
        return " / ".join(text for text in texts if not is_missing(text))

    def _is_note(self, block: Block, index: int, role: Role) -> bool:
        """A line such as "Total" or "Age, 71". A mistyped frequency is none, and is queried."""
        row, frequencies = self.rows[index], block.holding("frequency")
        if parse_label(next(filter(None, row))).says_only("summary"):
            return True
        if not frequencies:
            unknown = role.why_ignored and not role.ear and role.test != "discomfort"
            return bool(unknown) and len(self._readings(block, row)) < 2
        if any(self._frequency_role(row[at]).frequency_hz for at in frequencies):
            return False
        if any(parse_label(text).says("summary", "average", "pta", "other") for text in row):
            return True
        text, *below = (each[frequencies[0]] for each in self.rows[index : index + 2])
        mistyped = is_missing(text) or text[0].isdigit() or any(map(parse_frequency, below))
        return not (mistyped and self._readings(block, row))

    def _readings(self, block: Block, row: list[str]) -> list[str]:
        return [row[at] for at in block.holding("values") if parse_reading(row[at])]

    def _frequency_role(self, text: str) -> Role:
        hz = parse_frequency(text)
        role = Role(frequency_hz=hz) if hz else role_of(text, self.subject)
        return role if role.holds == "values" and role.frequency_hz else Role()
