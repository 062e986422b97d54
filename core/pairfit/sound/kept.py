"""Recordings that came with a protocol. They are named by their content, alike on any computer."""

import re
from pathlib import Path

from pairfit.errors import InputError
from pairfit.home import home

PREFIX = "kept:"
DIGEST_LENGTH = 16
_DIGEST = rf"{PREFIX}(?P<digest>[0-9a-f]{{{DIGEST_LENGTH}}})/"
_PART = r"[^/\\:]+(?<!\.)"
_KEPT = re.compile(rf"{_DIGEST}(?P<name>{_PART}(/{_PART})?)")


def kept_name(digest: str, name: str) -> str:
    return f"{PREFIX}{digest}/{name}"


def digests_in(text: str) -> set[str]:
    return set(re.findall(_DIGEST, text))


def kept_folder(digest: str) -> Path:
    return home() / "recordings" / digest


def kept_path(source: str) -> Path | None:
    """Where it belongs on this computer, whether or not it is there. `None` for a plain path."""
    match = _KEPT.fullmatch(source)
    return kept_folder(match["digest"]) / match["name"] if match else None


def own_path(source: str) -> Path:
    """Of a user's file or folder, whether it was kept or is named by its path."""
    path = kept_path(source)
    if path and not path.exists():
        raise InputError(
            f"The recordings “{path.name}” came with a protocol, and are not on this computer. "
            "Restore a backup that has them, or add that protocol under Tools, Protocols."
        )
    return path or Path(source)
