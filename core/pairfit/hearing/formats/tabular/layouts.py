"""Changing a table's roles, and keeping the changes for the next file like it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pairfit.errors import InputError
from pairfit.hearing.formats.tabular.columns import Column
from pairfit.hearing.formats.tabular.roles import Layout, Role
from pairfit.hearing.formats.tabular.table import Table
from pairfit.tables.cells import MAX_TABLE_MB, decode, quoted, read_bytes

MAX_REMEMBERED = 100

Remembered = dict[str, dict[str, dict[str, Any]]]
"""Layouts by the headings of their table. Every key is a digest, since a label may be a name."""

_REASONS = ("why_ignored", "doubt")


def with_columns(table: Table, columns: Iterable[Column], **changes: Any) -> Layout:
    """The table's layout, with these fields of the columns' roles changed and no doubt left."""
    return table.layout | {column.key: _changed(column.role, changes) for column in columns}


def with_rows(table: Table, rows: Sequence[int], **changes: Any) -> Layout:
    """To change all rows with a label, or one whose label is unknown, is to change the label."""
    layout, chosen = dict(table.layout), set(rows)
    elsewhere = {label for index, label in enumerate(table.labels) if index not in chosen}
    for index in rows:
        old, label = table.own_roles[index], table.labels[index]
        role = _changed(old, changes)
        if "headings" in (old.holds, role.holds):
            layout[table.heading_key(index)] = role
        if role.holds == "headings":
            continue
        is_unknown = bool(old.doubt or old.why_ignored) or table.label_key(index) in table.layout
        by_label = label and (is_unknown or label not in elsewhere)
        layout.pop(table.place_key(index), None)
        layout[table.label_key(index) if by_label else table.place_key(index)] = role
    return layout


def layout_json(layout: Layout) -> bytes:
    roles = {key: _fields(role) for key, role in layout.items()}
    return json.dumps(roles, indent=1, ensure_ascii=False).encode()


def load_layout(path: str | Path) -> Layout:
    """A layout that the import dialog saved."""
    path = Path(path)
    text = decode(read_bytes(path, MAX_TABLE_MB))
    try:
        return TypeAdapter(dict[str, Role]).validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{quoted(str(part))}: " for part in fault["loc"][:2])
        raise InputError(f"{path.name} is not a layout: {where}{fault['msg']}.") from None


def remember(remembered: Remembered, tables: Iterable[Table]) -> Remembered:
    """With these tables' layouts, but for single rows, which the next file has elsewhere."""
    remembered = dict(remembered)
    for table in tables:
        remembered.pop(_signature(table), None)
        if table.layout and (given := _lasting_keys(table) & table.layout.keys()):
            remembered[_signature(table)] = {_digest(k): _fields(table.layout[k]) for k in given}
    return dict(list(remembered.items())[-MAX_REMEMBERED:])


def recall(remembered: Remembered, tables: Iterable[Table]) -> Layout:
    """The layout last used for tables with exactly these headings."""
    layout: dict[str, Role] = {}
    for table in tables:
        kept = remembered.get(_signature(table), {})
        # Headings decide the columns' keys, and columns decide the labels.
        with suppress(ValidationError):
            while kept:
                keys = {key for key in _lasting_keys(table) - set(layout) if _digest(key) in kept}
                if not keys:
                    break
                layout |= {k: TypeAdapter(Role).validate_python(kept[_digest(k)]) for k in keys}
                table = Table(table.rows, table.subject, layout, table.sheet)
    return layout


def _changed(role: Role, changes: dict[str, Any]) -> Role:
    if role.holds == "ignored" and changes:
        role = role._replace(holds="values")  # To give a column an ear is to use it.
    return role._replace(**changes, why_ignored="", doubt="")


def _fields(role: Role) -> dict[str, Any]:
    return {name: value for name, value in role._asdict().items() if value and name not in _REASONS}


def _lasting_keys(table: Table) -> set[str]:
    keys = {column.key for block in table.blocks for column in block.columns}
    for index in range(len(table.rows)):
        keys |= {table.heading_key(index), table.label_key(index)}
    return keys


def _signature(table: Table) -> str:
    """Without headings, only the same cells are the same table."""
    rows = [table.rows[index] for index in table.found_headings] or table.rows
    return _digest(json.dumps([table.subject, sorted(set(map(tuple, rows)))]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
