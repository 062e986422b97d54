import shutil

import pytest

from pairfit_app.controls.theme import apply_theme
from tests.app import pictures


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler")
def test_one_command_makes_every_picture_of_the_manual(qapp, worker, tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "SETTLE_S", 0)
    apply_theme(qapp, dark=False)
    tour = pictures.Tour(worker, tmp_path)
    tour.run()
    assert {path.name for path in tmp_path.iterdir()} == {
        path.name for path in pictures.IMAGES.iterdir()
    }
