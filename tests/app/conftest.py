import pytest

from pairfit.session.background.worker import Worker
from pairfit_app.controls.theme import apply_theme
from pairfit_app.log import log_path
from tests.app.driver import Driver


@pytest.fixture(scope="module")
def worker():
    worker = Worker()
    yield worker
    worker.close()


@pytest.fixture
def app(qapp, store, worker):
    """The windows at first launch. An error in the log fails the test."""
    apply_theme(qapp, dark=False)
    driver = Driver(store, worker)
    yield driver
    driver.close()
    assert not log_path().exists() or driver.expects_an_error, log_path().read_text()
