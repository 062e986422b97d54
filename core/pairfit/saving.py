"""Write a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pairfit.errors import InputError

FIGURE_SUFFIXES = (".png", ".pdf", ".svg")


def require_free(path: Path, *, replace: bool = False) -> None:
    """Call it before slow work, so that the work is not done in vain."""
    if path.exists() and not replace:
        raise InputError(f"{path} already exists. Choose another name, or ask to replace it.")


def require_figure_name(path: Path) -> None:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise InputError(f"Cannot draw {path}: its name must end in {', '.join(FIGURE_SUFFIXES)}.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


@contextmanager
def saving(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Yield a draft that becomes `path`, private to the user, when the block ends without error."""
    require_free(path, replace=replace)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".pairfit-") as folder:
            draft = Path(folder, path.name)
            yield draft
            draft.chmod(0o600)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            try:
                draft.replace(path)
            except PermissionError as error:
                # Windows says only "Access is denied" of a file that another program has open.
                raise InputError(
                    f"Cannot replace {path}: it is open in another program, such as Excel, or it "
                    "is protected. Close it there, or choose another name."
                ) from error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
