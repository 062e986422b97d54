"""Hold the arguments of the public interface to their annotations, with an `InputError`."""

import errno
import inspect
import os
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial, wraps
from numbers import Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Protocol, TypeVar, Union, get_args, get_origin

import numpy as np
from numpy.typing import ArrayLike

from pairfit.errors import InputError, require

F = TypeVar("F", bound=Callable[..., Any])

_WORDS = {
    float: "a number",
    int: "a whole number",
    str: "text",
    bool: "True or False",
    Path: "a path",
    NoneType: "None",
}


class _Mismatch(Exception):
    pass


def checked_except(*names: str) -> Callable[[F], F]:
    """Where some arguments have checks of their own, which take more or say more."""
    return partial(checked, unchecked=names)


def checked(target: F, unchecked: tuple[str, ...] = ()) -> F:
    """For a function, a method or a class. A list will do for a tuple, and text for a path."""
    if isinstance(target, type):
        target.__init__ = checked(target.__init__, unchecked)  # type: ignore[misc]
        return target
    parameters = inspect.signature(target).parameters
    places = [name for name, each in parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD]

    def fitted(name: str, value: object) -> object:
        if name in unchecked or name not in parameters or value is parameters[name].default:
            return value
        return argument(name, value, parameters[name].annotation)

    @wraps(target)
    def call(*args: object, **kwargs: object) -> object:
        named = {name: fitted(name, value) for name, value in kwargs.items()}
        return target(*map(fitted, places, args), *args[len(places) :], **named)

    return call  # type: ignore[return-value]


def argument(name: str, value: object, hint: object) -> Any:
    try:
        return _fitted(value, hint)
    except _Mismatch:
        raise InputError(f"{name} must be {_described(hint)}, not {_shown(value)}.") from None


def require_seed(seed: int) -> None:
    require(seed >= 0, f"The seed is {seed}; it must be 0 or more.")


def require_fields(kind: type, names: Iterable[str]) -> None:
    """For keywords that are passed on to a class."""
    known = [field.name for field in fields(kind)]
    for name in names:
        require(name in known, f"A {kind.__name__} has no {name!r}. It has {', '.join(known)}.")


def usable_path(name: str | os.PathLike[str]) -> Path:
    """One that the system can look up, whether or not anything is there."""
    path = Path(name)
    try:
        path.stat()
    except ValueError:
        raise InputError(f"{_shown(str(path))} has a character that no file name can.") from None
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR):
            raise InputError(f"Cannot use {_shown(str(path))}: {error.strerror}.") from error
    return path


def is_text(name: str) -> bool:
    """Python hands over a name that is not UTF-8 with surrogates, which cannot be stored."""
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)


def _fitted(value: Any, hint: Any) -> object:
    if type(value) is hint and hint not in (int, str):  # Those can be too large, or not UTF-8.
        return value
    if hint is ArrayLike:
        return _numbers(value)
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _fitted(value, parts[0])
    if origin in (Union, UnionType):
        return _one_of(value, parts)
    if origin is Literal:
        # An unknown name is left to the function, which can say more.
        return _fitted(value, type(parts[0]))
    if origin in (tuple, list, Sequence, Iterable):
        return _items(value, origin, parts)
    if hint in (int, float):
        return _number(value, hint)
    if hint in (str, Path):
        return _name(value, hint)
    if hint is bool and isinstance(value, int | np.bool_):
        return bool(value)  # A 1 that was stored as such could not be read back.
    if not _is_instance(value, origin or hint):
        raise _Mismatch
    return value


def _is_instance(value: object, kind: object) -> bool:
    if not isinstance(kind, type) or kind in (Any, inspect.Parameter.empty):
        return True
    if Protocol in kind.__bases__:
        return all(hasattr(value, name) for name in vars(kind) if not name.startswith("_"))
    return isinstance(value, kind)


def _one_of(value: object, hints: tuple[Any, ...]) -> object:
    if isinstance(value, str) and {str, Path} <= set(hints):
        usable_path(value)
        return value
    if value is None and NoneType in hints:
        return None
    for hint in sorted(hints, key=lambda hint: hint is str):  # A path stays one where it may.
        try:
            return _fitted(value, hint)
        except _Mismatch:
            continue
    raise _Mismatch


def _items(value: Any, origin: type, hints: tuple[Any, ...]) -> object:
    if isinstance(value, str) and get_origin(hints[0]) is Literal:
        value = [value]  # One ear, for a list of ears.
    is_scalar = isinstance(value, np.ndarray) and not value.ndim
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable) or is_scalar:
        raise _Mismatch
    items = list(value)
    if origin is not tuple or hints[-1] is ...:
        hints = hints[:1] * len(items)
    if len(hints) != len(items):
        raise _Mismatch
    return (tuple if origin is tuple else list)(map(_fitted, items, hints))


def _number(value: Any, hint: type) -> object:
    if isinstance(value, np.generic | np.ndarray) and value.size == 1:
        value = value.item()
    if not isinstance(value, Real) or (isinstance(value, int) and abs(value) > sys.float_info.max):
        raise _Mismatch
    if hint is float:
        return value if isinstance(value, int | float) else float(value)
    if not float(value).is_integer():
        raise _Mismatch
    return int(value)  # type: ignore[call-overload]


def _numbers(value: object) -> object:
    try:
        if np.asarray(value).dtype.kind in "biuf":
            return value
    except ValueError:  # Its rows differ in length.
        pass
    raise _Mismatch


def _name(value: object, hint: type) -> object:
    name = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(name, str):
        raise _Mismatch
    if hint is Path:
        return usable_path(name)
    if not is_text(name):
        raise InputError(f"{_shown(name)} is not valid UTF-8. Rename it, or type it again.")
    return name


def _described(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if hint is ArrayLike:
        return "a number, or a list or table of numbers"
    if origin is Annotated:
        return _described(parts[0])
    if origin in (Union, UnionType, Literal):
        return " or ".join(map(repr if origin is Literal else _described, parts))
    if origin in (tuple, list, Sequence, Iterable):
        length = f" of {len(parts)}" if origin is tuple and ... not in parts else ""
        return f"a list{length} (each {_described(parts[0])})"
    name = getattr(origin or hint, "__name__", str(hint))
    return _WORDS.get(hint, f"{'an' if name[0] in 'AEIOU' else 'a'} {name}")


def _shown(value: object) -> str:
    short = reprlib.Repr()
    short.maxstring = 100
    return short.repr(value)
