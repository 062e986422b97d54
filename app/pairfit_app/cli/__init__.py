"""The command line. Commands import what they need when run, so that help answers at once."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from functools import wraps
from typing import Annotated

import typer

from pairfit.errors import InputError, PairfitError
from pairfit.version import VERSION
from pairfit_app.cli.evaluate import evaluate
from pairfit_app.cli.export import export
from pairfit_app.cli.predict import predict
from pairfit_app.cli.prescribe import prescribe
from pairfit_app.cli.process import process
from pairfit_app.cli.protocol import protocol
from pairfit_app.cli.simulate import simulate
from pairfit_app.cli.study import study
from pairfit_app.cli.train import train


def _in_words(command: Callable[..., None]) -> Callable[..., None]:
    """Even asking whether a file exists fails if its name is too long, or its folder is private."""

    @wraps(command)
    def run(**options: object) -> None:
        try:
            command(**options)
        except OSError as error:
            if error.filename is None:
                raise
            raise InputError(f"Cannot use {error.filename}: {error.strerror}.") from error

    return run


app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (simulate, prescribe, process, export, protocol, study, predict, train, evaluate):
    app.command()(_in_words(command))


@app.callback(invoke_without_command=True)
def open_application(
    context: typer.Context,
    dark: Annotated[
        bool | None, typer.Option("--dark/--light", help="The theme; by default the system's.")
    ] = None,
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Watch a simulated session in the real windows.")
    ] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Personalise hearing-aid compression. Without a command, open the application."""
    if version:
        typer.echo(f"pairfit {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        raise typer.Exit(load_application()(dark, rehearse))


def load_application() -> Callable[[bool | None, bool], int]:
    gc.disable()  # It would take a tenth of the start. The window's `Collector` takes over.
    try:
        # First, because PySide reads the source of every module that is loaded after it.
        import pairfit.session.controller  # noqa: F401
        from pairfit_app.application import run
    except ImportError as error:
        raise PairfitError(f"A library that the windows need is missing: {error}") from error
    return run


def main() -> None:
    atexit.register(gc.freeze)  # Collecting the libraries' objects would only delay the exit.
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, each would have a code page that lacks "−" and many names' letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # On Windows, typer would take each argument for a pattern, and read a1.csv for "a[1].csv".
        app(prog_name="pairfit", windows_expand_args=False)
    except PairfitError as error:
        typer.echo(f"Error: {error}".replace("ask to replace it", "add --replace"), err=True)
        sys.exit(1)
