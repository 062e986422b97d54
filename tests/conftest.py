import os
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

from pairfit.records.database import default_path
from pairfit.records.store import Store

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "pairfit", derandomize=True, deadline=None, max_examples=30, database=None
)
settings.load_profile("pairfit")


@pytest.fixture(scope="session")
def shared():
    """Reference tables and real data, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test touches the user's own records."""
    monkeypatch.setenv("PAIRFIT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def store():
    with Store(default_path()) as store:
        yield store


@pytest.fixture(autouse=True)
def seeded_sessions(monkeypatch):
    """A session that is given no seed gets the same one in every run of a test."""
    seeds = count(1)
    monkeypatch.setattr("pairfit.session.procedure.randbits", lambda _bits: next(seeds))
