"""Protocol files as people write them, and their recordings."""

import contextlib
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from pairfit import Fitting, InputError
from pairfit.protocols import (
    PUBLISHED,
    QUICK,
    Condition,
    Listed,
    PlannedCheck,
    Protocol,
    read_protocol,
    write_protocol,
)
from pairfit.protocols.recordings import fingerprint
from tests.protocols.support import OWN_SOUND, TWO_CONDITIONS, with_recordings, written


def test_a_condition_takes_what_the_top_of_the_file_says_unless_it_says_otherwise(tmp_path):
    protocol = read_protocol(written(tmp_path, TWO_CONDITIONS))
    quiet, babble = protocol.conditions
    assert (protocol.name, protocol.names, protocol.locked) == ("Noise", ("Quiet", "Babble"), True)
    assert (quiet.noise, quiet.question, quiet.levels_db_spl) == (None, "comfort", (55, 70))
    assert (babble.noise, babble.snr_db, babble.levels_db_spl) == ("babble", 0, (65, 65))
    assert quiet.checks == babble.checks == (PlannedCheck("preference"), PlannedCheck("digits"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_file_from_notepad_reads_alike(tmp_path, encoding):
    path = tmp_path / "p.toml"
    path.write_bytes('name = "Lärm"\r\nsnr_db = 3\r\n'.encode(encoding))
    assert read_protocol(path) == Protocol("Lärm", (Condition(snr_db=3),))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("snr = 5", "no key 'snr' here. Did you mean snr_db"),
        ("snr_db = 99", "snr_db: .* from -30 to 40"),
        ("snr_db = nan", "snr_db: "),
        ('snr_db = "5"', "snr_db must be a number"),
        ("snr_db = true", "snr_db cannot be true or false"),
        ("snr_db = 2027-01-01", "snr_db must be a number"),
        ('locked = "yes"', "locked must be true or false"),
        ("ear_by_ear = 1", "ear_by_ear must be true or false"),
        ('method = "fast"', "method is 'fast'; it must be 'mlirl' or 'adaptive'"),
        ('space = "wide"', "space: MLIRL searches the paper's space only"),
        ('question = "loud"', "question is 'loud'"),
        ("levels_db_spl = [80, 60]", "levels_db_spl: The lowest level"),
        ("levels_db_spl = 120", "levels_db_spl: .* from 30 to 100"),
        ("pause_s = 0", "pause_s: "),
        ("trajectories = 2.5", "trajectories must be a whole number"),
        ("locked_bands = [0]", "locked_bands: .* from 1 to 5"),
        ('speech = "none"\nnoise = "none"', "noise: Choose speech"),
        ('noise = "babel"', "noise: There is no sound file 'babel' .* babble, traffic"),
        ("speech = 3", "speech: It must be text"),
        ('speech = ""', "speech: There is no folder"),
        ('speech = "a\\u0000b"', "speech: .* no file name can"),
        ('speech = "C:\\Users\\me"', "not TOML.* Write a path with /"),
        ("description = “x”", "not TOML.*line 2.*straight quotes"),
        ('checks = ["preference", "preference"]', "checks: 'preference' is there twice"),
        ('checks = "preference"', "checks must be a list"),
        ('checks = ["words"]', "check 1: task is 'words'"),
        ('[[checks]]\ntask = "preference"\nlevel_db_spl = 65', "level_db_spl is not a choice"),
        ('[[checks]]\ntask = "digits"\nlevel_db_spl = 95', "level_db_spl is 95"),
        ('[[checks]]\ntask = "digits"\nsnr_db = 3', "'snr_db' here. Put it at the top"),
        ('method = "adaptive"\nspace = "list"', "settings and space"),
        ('[[settings]]\nname = "A"\nratios = 2', "setting 1: soft_gains_db is missing"),
        ('[[settings]]\nname = "A"\ngain_changes_db = [1]', "setting 1: gain_changes_db needs"),
        ("[[conditions]]\nsnr_db = 1", "condition 1: name is missing"),
        ('[[conditions]]\nname = "a"\n[[conditions]]\nname = "A"', "conditions: 'a' is there tw"),
        ('[[conditions]]\nname = "a"\n[[conditions]]\nname = "b"\nsnr_db = 99', "condition 2: snr"),
        ('[[conditions]]\nname = "a"\n' * 13, "number of conditions"),
        ("conditions = []", "number of conditions"),
        ("format_version = 2", "newer pairfit"),
        ("scales = " + "[" * 5000, "not a protocol|not TOML"),
        ("# " + "x" * 1_000_000, "larger than the limit of 1 MB"),
    ],
    ids=lambda text: text[:30].encode("unicode_escape").decode(),
)
def test_a_fault_is_named_by_its_key(tmp_path, lines, message):
    with pytest.raises(InputError, match=f"^study.toml.*({message})"):
        read_protocol(written(tmp_path, f'name = "P"\n{lines}\n'))


def test_a_pasted_name_loses_its_no_break_space(tmp_path):
    assert read_protocol(written(tmp_path, 'name = "Study\xa02"')).name == "Study 2"


def test_no_path_leaves_the_protocols_folder(tmp_path):
    outside, inside = with_recordings(tmp_path / "outside"), tmp_path / "inside"
    for name in ("../outside/talker", "..\\outside\\talker", outside / "talker", "C:talker"):
        with pytest.raises(InputError, match=r"speech: .* lies outside"):
            read_protocol(written(inside, f"name = 'P'\nspeech = '{name}'"))


def test_no_link_leaves_the_protocols_folder(tmp_path):
    outside, inside = with_recordings(tmp_path / "outside"), with_recordings(tmp_path / "inside")
    with contextlib.suppress(OSError):
        (inside / "link").symlink_to(outside / "talker")
    if not (inside / "link").is_symlink():  # Wine reports success, and makes nothing.
        pytest.skip("this account may not make links")
    (inside / "talker" / "more.wav").symlink_to(outside / "café.wav")
    for name in ("link", "talker"):
        with pytest.raises(InputError, match=r"speech: .* outside the protocol's folder"):
            read_protocol(written(inside, f"name = 'P'\nspeech = '{name}'"))


NAMES = st.text("aÄß語 \"'\\#=[]<&", max_size=8).map(lambda text: f"={text}")
LISTED = (
    Listed("As it is"),
    Listed("Softer", gain_changes_db=(-3, -3, 0, 0, 1.5), ratio_scales=(1, 1, 2, 2, 2)),
    Listed("Preset", Fitting([[1, 2, 3, 4, 5], [6, 7, 8, 9, 10.1]], 1.7, 55)),
)
CONDITIONS = st.builds(
    lambda search, **choices: Condition(**search, **choices),
    st.sampled_from(
        [{}, {"method": "adaptive", "space": "list", "settings": LISTED}, {"max_ratio": 3}]
    ),
    name=NAMES,
    noise=st.sampled_from([None, "traffic"]),
    snr_db=st.floats(-30, 40) | st.integers(-30, 40),
    levels_db_spl=st.sampled_from([None, (60, 70.5)]),
    locked_bands=st.sampled_from([(), (1, 5)]),
    checks=st.sampled_from([(), PUBLISHED.conditions[0].checks]),
)


@given(NAMES, st.lists(CONDITIONS, min_size=1, max_size=3, unique_by=lambda c: c.name.casefold()))
def test_what_is_written_reads_back(tmp_path_factory, name, conditions):
    path = tmp_path_factory.mktemp("protocol") / "p.toml"
    protocol = Protocol(name, conditions, f'"{name}"\n[x]', locked=True)
    write_protocol(protocol, path)
    assert read_protocol(path) == protocol


def test_a_fingerprint_follows_the_choices_alone_and_never_changes():
    assert fingerprint(QUICK) == "ad7ea125780d"  # Locked files hold it.
    whole, decimal, other = (Protocol("P", (Condition(snr_db=snr),)) for snr in (3, 3.0, 4))
    assert fingerprint(whole) == fingerprint(decimal) != fingerprint(other)


def test_recordings_travel_with_the_file_and_nothing_else_does(tmp_path):
    first = with_recordings(tmp_path / "first")
    (first / "talker" / "consent form.txt").write_text("A name")
    protocol = replace(read_protocol(written(first, OWN_SOUND)), locked=True)
    mark = fingerprint(protocol)
    (tmp_path / "stick").mkdir()
    for _ in range(2):
        write_protocol(protocol, tmp_path / "stick" / "own.toml", replace=True)
    shutil.rmtree(first)
    moved = (tmp_path / "stick").rename(tmp_path / "second")
    assert fingerprint(read_protocol(moved / "own.toml")) == mark
    names = {path.name for path in moved.rglob("*") if path.is_file()}
    assert names == {"own.toml", "café.wav", *(f"s{number}.flac" for number in range(4))}
    assert str(tmp_path) not in (moved / "own.toml").read_text(encoding="utf-8")

    soundfile.write(moved / "own recordings" / "café.wav", np.linspace(-1, 1, 99), 16000)
    with pytest.raises(InputError, match="changed since it was locked"):
        read_protocol(moved / "own.toml")


def test_a_locked_file_that_was_edited_is_refused(tmp_path):
    path = tmp_path / "p.toml"
    write_protocol(replace(QUICK, locked=True), path)
    path.write_text(path.read_text().replace("snr_db = 5.0", "snr_db = 6.0"))
    with pytest.raises(InputError, match="changed since it was locked"):
        read_protocol(path)
