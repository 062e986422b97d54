"""The declared dependencies, their pins, and the script that installs them."""

import ast
import os
import runpy
import shlex
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pairfit.extras import EXTRAS, missing_extra

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
RUN = runpy.run_path(str(ROOT / "packaging/run.py"))


def declared(extras):
    lists = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][each] for each in extras)]
    requirements = [Requirement(text) for texts in lists for text in texts]
    return {canonicalize_name(each.name): each for each in requirements}


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (name.name.partition(".")[0] for name in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_import_is_a_declared_dependency():
    modules = {*imported("core"), *imported("app")} - sys.stdlib_module_names
    known, owners = declared(["opensmile", "neural"]).keys(), packages_distributions()
    undeclared = {
        module
        for module in modules - {"pairfit", "pairfit_app", "pairfit_assets", "pairfit_manual"}
        if not known & set(map(canonicalize_name, owners.get(module, [module])))
    }
    assert not undeclared


def test_every_dependency_is_pinned_within_its_bounds():
    lines = RUN["PINS"].read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for name, requirement in declared(",".join(RUN["EXTRAS"].values()).split(",")).items():
        assert pins[name] in requirement.specifier, name


@pytest.mark.parametrize("extra", EXTRAS)
def test_the_command_for_a_missing_extra_installs_it_into_this_python(extra, monkeypatch):
    monkeypatch.setattr("sys.executable", "/home/Zoë B/.venv/bin/python")
    command = str(missing_extra(extra, "features")).partition("run: ")[2]
    wanted = PROJECT["optional-dependencies"][extra]
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *wanted]


def test_each_use_installs_only_what_it_lacks(tmp_path, monkeypatch):
    commands, install = [], RUN["install_packages"]
    monkeypatch.setitem(install.__globals__, "VENV", tmp_path)
    monkeypatch.setattr("shutil.which", lambda *_, **__: "pip")
    monkeypatch.setattr("subprocess.call", lambda command, **_: commands.append(command[-1]))
    for use in ("application", "application", "--test", "application", "--test"):
        install(RUN["EXTRAS"][use])
    installed = [each for each in commands if each != RUN["FIRST_LOADING"]]
    assert installed == [".[opensmile]", ".[opensmile,neural,test]"]


def test_a_fitting_is_learned_predicted_and_reported_without_torch(tmp_path, monkeypatch):
    assert "torch" not in declared(RUN["EXTRAS"]["application"].split(","))
    (tmp_path / "torch.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    pairfit = [sys.executable, "-m", "pairfit_app"]
    subprocess.run([*pairfit, "simulate", "--method", "mlirl", "-o", tmp_path], check=True)
    (session,) = tmp_path.glob("*.json")
    subprocess.run([*pairfit, "export", session, "-o", tmp_path / "report.pdf"], check=True)
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the wheels carry every library")
@pytest.mark.parametrize("user", [0, 1000])
def test_a_missing_library_is_installed_only_by_root(user, monkeypatch, capsys):
    commands = []
    monkeypatch.setitem(RUN["LIBRARIES"], "libabsent.so.1", "libabsent1")
    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr("shutil.which", lambda name: name == "apt-get")
    monkeypatch.setattr("subprocess.call", lambda command, **_: commands.append(command))
    RUN["install_system_libraries"]()
    printed = capsys.readouterr().err
    if user:
        assert not commands
        assert "sudo apt-get update && sudo apt-get install -y" in printed
        assert "libabsent1" in printed
    else:
        assert "libabsent1" in commands[-1]


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    sessions, target = ROOT / "tests/records/sessions-1.json", tmp_path / "Łódź.json"
    command = [sys.executable, "-m", "pairfit_app", "export", sessions, "-o", target]
    assert "Łódź.json" in subprocess.check_output(command, encoding="utf-8")
