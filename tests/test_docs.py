"""The manual's links lead somewhere, its examples run, and the names that it shows exist."""

import csv
import inspect
import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import fields
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from runpy import run_path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

from pairfit.hearing.examples import EXAMPLE_SOURCE, EXAMPLES
from pairfit.intelligibility.corpora.score_table import read_score_table
from pairfit.intelligibility.model import Card
from pairfit.protocols import Condition
from pairfit.records.database import default_path
from pairfit.records.exports import export
from pairfit.records.record import Plan
from pairfit.records.session_file import schema
from pairfit.records.store import Store
from pairfit.search.plan import SearchPlan
from pairfit.session.simulation import simulate_session
from pairfit_app.cli import app
from pairfit_assets import ASSETS
from tests.benchmarks.__main__ import SCRIPTS as BENCHMARKS

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
MANUAL = sorted(DOCS.rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
SAMPLE_LANGUAGES = ("csv", "json", "toml")
PAIRFIT = get_command(app)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def tokens(page):
    """Every block of a page, each followed by what it holds."""
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def blocks(page, language):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == language]


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def samples(page):
    """Each sample file's text, under the last name in code before it."""
    found, name = {}, None
    for token in tokens(page):
        if token.type == "code_inline":
            name = token.content
        if token.type == "fence" and token.info in SAMPLE_LANGUAGES:
            assert name.endswith(f".{token.info}")
            found[name] = token.content
    return found


def code_in(text):
    return re.findall(r"`([^`]+)`", text)


def section(name, heading):
    """The text under a heading of a page for researchers, up to the next of its rank."""
    text = (DOCS / "research" / name).read_text(encoding="utf-8")
    return text.split(f"\n{heading}\n")[1].split(f"\n{heading.split()[0]} ")[0]


def rows(text):
    """The names in each cell, for the rows of a table that begin with one."""
    lines = [line for line in text.splitlines() if line.startswith("| `")]
    return [[code_in(cell) for cell in line.strip("|").split("|")] for line in lines]


def first_column(text):
    return {name for row in rows(text) for name in row[0]}


# Links


def links(page):
    linking = [token for token in tokens(page) if token.type in {"link_open", "image"}]
    return [token.attrs.get("href") or token.attrs["src"] for token in linking]


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    headings = [found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_anchors_and_pictures_resolve(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.is_file(), link
        assert not anchor or anchor in anchors(target), link
        # The Help menu has only the manual to show.
        assert page not in MANUAL or DOCS in target.parents, link


def test_the_contents_list_every_page():
    contents = DOCS / "README.md"
    assert {DOCS / link for link in links(contents)} == set(MANUAL) - {contents}


@each(PAGES)
def test_a_page_has_no_html_and_no_block_that_goes_untested(page):
    assert [t.content for t in tokens(page) if t.type.startswith("html")] == []
    languages = {token.info for token in tokens(page) if token.type == "fence"}
    assert languages <= {"python", "sh", *SAMPLE_LANGUAGES}


def test_the_pages_that_the_source_names_exist():
    folders = [ROOT / name for name in ("app", "assets", "core", "packaging", "tests")]
    for file in (file for folder in folders for file in folder.rglob("*.py")):
        for name in re.findall(r"docs/[\w/-]+\.md", file.read_text(encoding="utf-8")):
            assert (ROOT / name).is_file(), file


# Examples


@pytest.fixture(scope="module")
def record():
    example = EXAMPLES[2]
    search = SearchPlan("adaptive", "wide")
    plan = Plan(example.audiogram, example.prescribed, EXAMPLE_SOURCE, search=search)
    return simulate_session("C-17", plan)[0]


@pytest.fixture
def readers_folder(tmp_path, monkeypatch, record):
    """What the examples expect: the sample files, a recording and a stored client."""
    monkeypatch.chdir(tmp_path)
    for page in MANUAL:
        for name, text in samples(page).items():
            Path(name).write_text(text, encoding="utf-8")
    shutil.copy(ASSETS / "sentences" / "john" / "001.flac", "speech.flac")
    with Store(default_path()) as store:
        store.save(record)


def parse(arguments):
    """Hold a command's arguments to its real options, without running it."""
    command = PAIRFIT
    if arguments and arguments[0] in PAIRFIT.commands:
        command, arguments = PAIRFIT.commands[arguments[0]], arguments[1:]
    else:
        assert all(argument.startswith("--") for argument in arguments), arguments
    command.make_context("pairfit", list(arguments))


def run_pairfit(arguments):
    if arguments[0] in {"train", "evaluate"}:  # They need a corpus.
        parse(arguments)
        return
    fewer = ["--listeners", "1"] if "--listeners" in arguments else []
    result = CliRunner().invoke(app, arguments + fewer, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def check_python(arguments):
    match arguments:
        case ["packaging/run.py", "--test" | "--bundle" as use, *_]:
            assert use in run_path(ROOT / "packaging" / "run.py")["EXTRAS"]
        case ["packaging/run.py", *command]:
            parse(command)
        case ["-m", "tests.benchmarks", *names]:
            assert set(names) <= set(BENCHMARKS)
        case ["-m", module, *_]:
            assert find_spec(module)
        case [script, *_]:
            assert (ROOT / script).is_file()


def check_install(arguments):
    """pairfit is on no index, so it is installed from the clone, with extras that it has."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    line = " ".join(arguments)
    assert re.search(r" (\.|\.\[\w+\]|pyproject\.toml)( |$)", line), line
    assert set(re.findall(r"(?:\.\[|--extra )(\w+)", line)) <= set(project["optional-dependencies"])


def run_pybabel(arguments):
    if not Path("core").exists():
        shutil.copytree(ROOT / "core", "core", ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run([sys.executable, "-m", "babel.messages.frontend", *arguments], check=True)


TRIED_BY = {
    "pairfit": run_pairfit,
    "python": check_python,
    "pip": check_install,
    "uv": check_install,
    "pybabel": run_pybabel,
}


@each([page for page in PAGES if commands(page)])
@pytest.mark.usefixtures("readers_folder")
def test_the_commands_work(page):
    for program, *arguments in commands(page):
        TRIED_BY[program](arguments)


@each([page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})


def test_a_command_reads_each_sample_file():
    used = {word for page in MANUAL for command in commands(page) for word in command}
    assert {name for page in MANUAL for name in samples(page)} <= used


@pytest.mark.usefixtures("readers_folder")
def test_the_sample_of_scores_is_read():
    (clip,) = read_score_table(Path("scores.csv"), 100).clips
    assert (clip.score, clip.listener.srt_db) == (80, -7)


# Names


def options(command):
    return {name for option in command.params for name in (*option.opts, *option.secondary_opts)}


def test_each_command_is_listed_with_options_that_it_has():
    listed = rows((DOCS / "research" / "commands.md").read_text(encoding="utf-8"))
    real = {"pairfit": PAIRFIT} | {f"pairfit {n}": c for n, c in PAIRFIT.commands.items()}
    assert {name for (name,), _, _ in listed} == set(real)
    for (name,), _, shown in listed:
        assert set(shown) <= options(real[name]), name


@each(PAGES)
def test_the_options_in_a_page_s_sentences_exist(page):
    real = set().union(*map(options, [PAIRFIT, *PAIRFIT.commands.values()]), ["--help", "--test"])
    shown = " ".join(token.content for token in tokens(page) if token.type == "code_inline")
    assert set(re.findall(r"--[a-z-]+", shown)) <= real


def test_each_public_name_imports():
    lines = re.findall(r"^\| `(.+?)` \| (.+) \|$", section("python.md", "## Reference"), re.M)
    assert lines
    for module, names in lines:
        for name, members in re.findall(r"`(\w+)`(?: \((.+?)\))?", names):
            found = resolve_name(f"{module}:{name}")
            for member in code_in(members):
                assert hasattr(found, member) or member in inspect.signature(found).parameters


def test_every_setting_of_a_search_is_described():
    assert first_column(section("search.md", "## Settings")) == {f.name for f in fields(SearchPlan)}


def test_every_key_of_a_protocol_is_described():
    described = first_column(section("protocols.md", "## Writing a protocol"))
    assert described | {"name", "settings"} == {field.name for field in fields(Condition)}


@pytest.mark.parametrize("kind", ["trials", "results"])
def test_every_column_is_described(kind, record, tmp_path):
    export(record, kind, tmp_path / "table.csv")
    columns = next(csv.reader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    text = section("exports.md", "## CSV files")
    common, trials, results = map(first_column, text.split("\n### ")[1:])
    described = common | {"trials": trials, "results": results}[kind]
    matches = {(c, name) for c in columns for name in described if fnmatchcase(c, name)}
    assert {column for column, _ in matches} == set(columns)
    assert {name for _, name in matches} == described


def test_the_keys_of_a_session_s_record_exist():
    listed = rows(section("exports.md", "## JSON"))
    keys_and_values = set(re.findall(r'"(\w+)"', json.dumps(schema())))
    assert listed
    assert {name for row in listed for cell in row for name in cell} <= keys_and_values


def test_every_key_of_a_model_s_card_is_described():
    described = code_in(section("intelligibility.md", "## The model file"))
    assert {field.name for field in fields(Card)} <= set(described)


def test_the_benchmarks_that_give_the_figures_exist():
    text = (DOCS / "performance.md").read_text(encoding="utf-8")
    named = code_in(" ".join(re.findall(r"[Bb]enchmarks?((?:,?\s+(?:and\s+)?`[\w.]+`)+)", text)))
    assert named
    assert set(named) <= set(BENCHMARKS)


# The clinician's guide

GUIDE = sorted((DOCS / "guide").glob("*.md"))


@each(GUIDE)
def test_the_guide_names_only_buttons_and_menus_that_exist(page):
    files = [*(ROOT / "app").rglob("*.py"), *(ROOT / "core").rglob("*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files).replace("&", "")
    found = tokens(page)
    emphasised = [found[at + 1].content for at, t in enumerate(found) if t.type == "em_open"]
    names = {name for path in emphasised for name in path.split(", ")}
    assert names
    assert {name for name in names if name not in source} == set()
