"""The study summary, in the real window."""

import pytest

from pairfit.records.store import Store
from pairfit.session.background.worker import Worker
from tests.app.driver import Driver, wait
from tests.records.sessions import searched
from tests.records.test_recovery import spoil


@pytest.mark.usefixtures("qapp")
def test_a_damaged_session_is_left_out_with_a_note(tmp_path):
    path, good, bad = tmp_path / "records.sqlite", searched(1), searched(2)
    with Store(path) as store:
        store.save(bad)
        spoil(store, "trials", "trial", "1")
        store.save(good)
        app = Driver(store, Worker())
        app.menu("Study")
        app.do()
        dialog = app.dialog
        dialog.summarise.click()
        wait(lambda: "Working" not in dialog.message.text())
        assert "Damaged sessions left out: 1." in dialog.message.text()
        tabs = list(map(dialog.tabs.tabText, range(dialog.tabs.count())))
        assert tabs == ["Sessions", "Findings", "Settings"]  # No test was run, so no figure.
        dialog.reject()
        app.close()
