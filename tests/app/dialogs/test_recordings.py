import shutil

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

from pairfit.sound.scene import SENTENCES, speech_folder
from pairfit_app.dialogs.recordings import RecordingsDialog
from tests.app.driver import wait


@pytest.fixture
def folder(tmp_path):
    shutil.copy(speech_folder("words") / "bake.flac", tmp_path / "01 hot dog.flac")
    shutil.copy(speech_folder("words") / "bird.flac", tmp_path / "02 l’eau.flac")
    (tmp_path / "03 memo.m4a").write_bytes(b"ftypM4A")
    return tmp_path


def test_each_word_is_shown_as_read_with_what_is_left_out(app, folder):
    dialog = RecordingsDialog(app.window, app.backend, folder, words=True)
    dialog.show()
    wait(dialog.use.isEnabled)
    assert dialog.summary.text() == "2 recordings of 2 words; 1 left out"
    left_out, *words = (dialog.files.topLevelItem(row).text(3) for row in range(3))
    assert "convert it to WAV" in left_out
    assert words == ["hot dog", "l’eau"]


def test_a_folder_with_a_broken_file_cannot_be_used(app, folder):
    (folder / "04 broken.wav").write_bytes(b"RIFF")
    dialog = RecordingsDialog(app.window, app.backend, folder, words=False)
    dialog.show()
    assert "04 broken.wav cannot be read" in wait(dialog.message.text)
    assert not dialog.use.isEnabled()


@pytest.mark.parametrize("used", [False, True])
def test_a_folder_is_chosen_only_once_it_has_been_seen(app, folder, monkeypatch, used):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    app.connect()
    app.check_level()
    picker = app.setup.scene.speech
    QTimer.singleShot(0, lambda: app.click(app.dialog.use) if used else app.dialog.reject())
    picker.activated.emit(picker.count() - 1)
    assert picker.value == (str(folder) if used else SENTENCES)
