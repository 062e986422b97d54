"""Set pairfit up in .venv, then open it.

    python packaging/run.py [ARGUMENTS]   open the application, or pass the arguments to pairfit
    python packaging/run.py --test        lint, check types and imports, and run the tests
    python packaging/run.py --bundle      build the desktop bundle in dist/, and test it

This file needs nothing but Python.
"""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "packaging" / "constraints.txt"
# The extras of pyproject.toml that each use needs. The tests of the neural features need torch.
EXTRAS = {
    "application": "opensmile",
    "--test": "opensmile,neural,test",
    "--bundle": "opensmile,test,bundle",
}
# The first start would otherwise wait while Python compiles its modules, and numba the compressor.
FIRST_LOADING = (
    "from pairfit.session.background.learner import warm_up; warm_up(); "
    "import pairfit_app.cli, pairfit_app.application"
)

# What PortAudio and Qt load, and the Debian package that holds it.
LIBRARIES = {
    "libportaudio.so.2": "libportaudio2",
    "libpulse.so.0": "libpulse0",
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
# Files under /usr, with their Debian and Fedora packages.
FILES = {
    ("lib*/alsa-lib/*pcm_pulse.so", "lib/*/alsa-lib/*pcm_pulse.so"): (
        "libasound2-plugins",
        "alsa-plugins-pulseaudio",
    ),
    ("share/fonts/**/*.[ot]tf",): ("fonts-dejavu-core", "dejavu-sans-fonts"),
}
CHECKS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))
PYTEST = ("pytest", "-n", "2", "--dist", "worksteal")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("pairfit needs Python 3.11 or later.")
    if sys.platform == "linux":
        install_system_libraries()
    use = arguments[0] if arguments and arguments[0] in EXTRAS else "application"
    install_packages(EXTRAS[use])
    if use == "--test":
        return max(_tool(*check) for check in (*CHECKS, (*PYTEST, *arguments[1:])))
    if arguments == ["--bundle"]:
        os.environ["PAIRFIT_BUNDLE"] = str(ROOT / "dist")
        failed = _tool("pyinstaller", "--noconfirm", "packaging/bundle/pairfit.spec")
        return failed or _tool("pytest", "tests/packaging/test_bundle.py")
    program = str(SCRIPTS / "pairfit")
    if os.name == "posix":
        os.execv(program, [program, *arguments])  # Signals then reach pairfit itself.
    return subprocess.call([program, *arguments])


def install_system_libraries() -> None:
    libraries = [name for name in LIBRARIES if not _loads(name)]
    files = [
        packages
        for patterns, packages in FILES.items()
        if not any(next(Path("/usr").glob(pattern), None) for pattern in patterns)
    ]
    if not find_spec("ensurepip"):  # Debian packages it apart from Python.
        files.append(("python3-venv", "python3-libs"))
    if not libraries and not files:
        return
    if shutil.which("apt-get"):
        packages = [LIBRARIES[name] for name in libraries] + [debian for debian, _ in files]
        commands = [["apt-get", "update"], ["apt-get", "install", "-y", *packages]]
    elif shutil.which("dnf"):
        packages = [f"{name}()(64bit)" for name in libraries] + [fedora for _, fedora in files]
        commands = [["dnf", "install", "-y", *packages]]
    else:
        missing = ", ".join([*libraries, *(debian for debian, _ in files)])
        print(f"Install these with your package manager: {missing}", file=sys.stderr)
        return
    if sys.platform != "win32" and os.geteuid() == 0:
        for command in commands:
            _require(command, DEBIAN_FRONTEND="noninteractive")
    else:
        line = " && ".join(f"sudo {shlex.join(command)}" for command in commands)
        print(
            f"The windows and the sound need system libraries. Run:\n\n  {line}\n", file=sys.stderr
        )


def install_packages(extras: str) -> None:
    wanted = b"".join((PINS.read_bytes(), (ROOT / "pyproject.toml").read_bytes(), bytes(ROOT)))
    digest = hashlib.sha256(wanted).hexdigest()
    stamps = [VENV / f"pairfit-{extra}-installed" for extra in extras.split(",")]
    if all(stamp.is_file() and stamp.read_text() == digest for stamp in stamps):
        return
    print("Setting up .venv. This can take a minute or two.", file=sys.stderr, flush=True)
    if not shutil.which("pip", path=SCRIPTS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(SCRIPTS / "python"), "-m", "pip", "install", "--quiet", "--constraint", str(PINS)]
    # Most of the libraries' modules are never used, so only those that load here are compiled.
    _require([*pip, "--no-compile", "--editable", f".[{extras}]"])
    loading = [str(SCRIPTS / "python"), "-c", FIRST_LOADING]
    subprocess.call(loading, stderr=subprocess.DEVNULL)  # Qt may still lack its system libraries.
    for stamp in stamps:
        stamp.write_text(digest)


def _tool(name: str, *arguments: str) -> int:
    return abs(subprocess.call([SCRIPTS / name, *arguments], cwd=ROOT))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _require(command: list[str], **environment: str) -> None:
    if subprocess.call(command, cwd=ROOT, env=os.environ | environment, stdout=sys.stderr):
        sys.exit(f"Set-up stopped, because this failed: {shlex.join(command)}")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
