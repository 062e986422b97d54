"""PyInstaller's recipe for the desktop bundle. Build it with `python packaging/run.py --bundle`."""

import re
import subprocess
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.datastruct import Tree
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from pairfit.version import VERSION
from pairfit_assets import ASSETS

HERE = Path(CONF["specpath"])
sys.path.insert(0, str(HERE))
from notices import write_notices  # noqa: E402

LEFT_OUT = [
    *("opensmile", "readline"),  # Their licences do not allow it.
    *("torch", "transformers", "huggingface_hub", "safetensors"),  # For the neural features.
    # Other libraries import these only for features that pairfit does not use.
    *("pandas", "pyarrow", "openpyxl", "jinja2", "yaml"),
    *("tqdm", "psutil", "setuptools", "pytest", "_pytest", "py", "hypothesis", "mypy", "tkinter"),
    *("curses", "pydantic.v1", "matplotlib.pyplot", "PySide6.QtNetwork", "PySide6.QtDBus"),
    *("PIL._avif", "PIL._webp", "pydoc_data"),
    "pairfit_manual",  # The folder of that name takes this module's place.
]
UNUSED_FILES = re.compile(
    r"Qt6?(Quick|Qml|Pdf|Network|VirtualKeyboard|EglF)|opengl32sw|-asio\.dll"
    r"|PySide6/(Qt/)?translations|mpl-data/(sample_data|images)"
    r"|sklearn/datasets/|\.(pyx|pxd|pxi|tp)$"
    r"|plugins/(egldevice|generic|imageformats|iconengines|platformthemes/libqgtk)"
    r"|plugins/.*(virtualkeyboard|eglfs|linuxfb|minimal|vkkhr|vnc)"
)
# Those under the LGPL stay as their makers built them, and `strip` breaks the ones in a `.libs`.
NOT_STRIPPED = re.compile(r"PySide6|shiboken6|sndfile|soxr|\.libs/|^lib(?!python)")
# On Linux, the desktop's own ALSA, PulseAudio, X11, font and C++ libraries must be used, or the
# plug-ins that they load will not fit. These are the ones that a desktop may lack.
CARRIED = [
    *("portaudio", "jack", "db-"),
    *("xcb-cursor", "xcb-icccm", "xcb-image", "xcb-keysyms", "xcb-render-util", "xcb-util"),
    *("bz2", "crypto", "ffi", "lzma", "sqlite3", "ssl"),
]


def windows_version():
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    texts = dict.fromkeys(["ProductName", "FileDescription"], "pairfit")
    texts |= dict.fromkeys(["ProductVersion", "FileVersion"], VERSION)
    table = info.StringTable("080904B0", [info.StringStruct(*text) for text in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0809, 0x04B0])])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language]
    )


def used(entries):
    return [entry for entry in entries if not UNUSED_FILES.search(Path(entry[0]).as_posix())]


def stripped(entry):
    """Without its debugging symbols, which make up an eighth of the bundle on Linux."""
    name, source, kind = entry
    if kind == "SYMLINK" or NOT_STRIPPED.search(name):
        return entry
    copy = Path(CONF["workpath"], "stripped", name)
    copy.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], check=True)
    return name, str(copy), kind


found = Analysis(
    [str(HERE / "launch.py")],
    datas=[
        *collect_data_files("pairfit"),
        *collect_data_files("pairfit_assets", excludes=["models/egemaps.npz"]),
        (str(HERE.parents[1] / "docs"), "pairfit_manual"),
    ],
    hiddenimports=collect_submodules("pairfit"),
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    excludes=LEFT_OUT,
)
system_libraries = []
if sys.platform == "linux":
    found.exclude_system_libraries([f"lib{name}*" for name in CARRIED])
    sources = (Path(source) for _, source, kind in found.binaries if kind == "BINARY")
    system_libraries = [
        path for path in sources if path.match("/lib/*/*") or path.match("/usr/lib/*/*")
    ]
    found.binaries = [stripped(entry) for entry in found.binaries]

notices = Path(CONF["workpath"], "licences")
write_notices(notices, ["PyInstaller", *(name for name, *_ in found.pure)], system_libraries)

icon = str(ASSETS / "icon.png")
program = EXE(
    PYZ(found.pure),
    # That hook has each process list the fonts anew, in a folder that a kill leaves behind.
    [script for script in found.scripts if script[0] != "pyi_rth_mplconfig"],
    name="pairfit",
    exclude_binaries=True,
    console=False,
    icon=None if sys.platform == "linux" else icon,
    version=windows_version() if sys.platform == "win32" else None,
)
folder = COLLECT(
    program, used(found.binaries), used(found.datas), Tree(notices, "licences"), name="pairfit"
)
if sys.platform == "darwin":
    BUNDLE(
        folder, name="pairfit.app", icon=icon, version=VERSION, bundle_identifier="org.pairfit.app"
    )
