"""The compressor's accuracy, timing and speed. openMHA is timed if `mha` is on the path."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import soundfile
import soxr
from scipy import signal

from pairfit import Compressor, Fitting
from pairfit.hearing.examples import EXAMPLES
from pairfit.records.open_aids import MHA_SAMPLE_RATE, openmha_config
from pairfit.sound.bands import BAND_CENTRES_HZ, BAND_EDGES_HZ, BAND_NAMES, SPEECH_SHARES_DB
from pairfit.sound.fitting import UNAIDED
from pairfit.sound.recordings import read_recording
from pairfit.units import to_pascals
from tests.benchmarks.harness import SHARED, table
from tests.sound.measures import (
    PAPER_FITTINGS,
    ansi_times_ms,
    centre_levels_db,
    gain_errors_db,
    noise,
    response,
    stereo,
    tsp_speech,
)

LEVELS = (50, 65, 80)
RATES = (16000, 44100, 48000)
FITTING = EXAMPLES[2].personalised
SECONDS, ROUNDS = 60, 15
MHA_HOPS = (64, 128, 256)


def span(values):
    return f"{np.min(values):+.1f} to {np.max(values):+.1f}"


def noise_accuracy():
    rows = []
    for rate, top_hz in [*((rate, rate / 2) for rate in RATES), (48000, 8000), (48000, 6000)]:
        errors = [
            gain_errors_db(PAPER_FITTINGS, noise(x, 1, rate, top_hz), x, rate) for x in LEVELS
        ]
        rows.append([f"{rate / 1000:g} kHz", f"{top_hz / 1000:g} kHz", *map(span, errors)])
    table(
        "Gain error on noise, dB", ["Rate", "Noise up to", *(f"{x} dB SPL" for x in LEVELS)], rows
    )


def equalised(sound, rate):
    """The same sound with the band levels of average speech."""
    spectrum = np.fft.rfft(sound)
    hz = np.fft.rfftfreq(len(sound), 1 / rate)
    powers, _ = np.histogram(hz, BAND_EDGES_HZ, weights=abs(spectrum) ** 2)
    gains = 10 ** (SPEECH_SHARES_DB / 20) / np.sqrt(powers)
    return np.fft.irfft(spectrum * gains[np.digitize(hz, BAND_EDGES_HZ[1:-1])], len(sound))


def speech_accuracy():
    speech = tsp_speech(SHARED, every=9)[: 60 * 16000]
    babble = read_recording(SHARED / "data/noise/babble_room.flac", 16000)[0][:, 0]
    mixture = speech + np.resize(babble / babble.std(), len(speech)) * 10 ** (-5 / 20)
    sounds = {
        "Alone": speech,
        "In babble": mixture,
        "In babble, equalised": equalised(mixture, 16000),
    }
    rows = []
    for name, sound in sounds.items():
        for scale in (1, 4):
            fittings = [example.prescribed.adjusted(scale) for example in EXAMPLES]
            errors = [gain_errors_db(fittings, stereo(sound, x), x, 16000) for x in LEVELS]
            rows.append([name, scale, *(f"{e.mean():+.1f} ({e.min():+.1f})" for e in errors)])
    header = ["Speech", "Scale", *(f"{x} dB SPL" for x in LEVELS)]
    table("Long-term gain error on real speech: mean (lowest), dB", header, rows)


def timing():
    rows = []
    for attack, release in [(10, 100), (1, 10), (5, 50), (50, 1000)]:
        times = [ansi_times_ms(Fitting(0, r, 60, attack, release), 48000) for r in (1.2, 2, 4.8)]
        rows.append([f"{attack} / {release}", *(f"{a:.1f} / {r:.0f}" for a, r in times)])
    table("ANSI attack / release, ms", ["Setting", "Ratio 1.2", "Ratio 2", "Ratio 4.8"], rows)


def delay():
    rows = []
    tables = {tuple(gains) for f in PAPER_FITTINGS for gains in f.gain_table()[0]}
    for rate in RATES:
        hz, gain_db, delay_ms = response(UNAIDED, rate)
        worst = max(response(Fitting(gains, 1), rate)[2].max() for gains in tables)
        delays = [*np.interp(BAND_CENTRES_HZ, hz, delay_ms), delay_ms.max(), worst]
        rows.append(
            [f"{rate / 1000:g} kHz", *(f"{ms:.2f}" for ms in delays), f"{abs(gain_db).max():.4f}"]
        )
    centres = [f"{hz} Hz" for hz in BAND_CENTRES_HZ]
    table("Group delay, ms", ["Rate", *centres, "Peak", "Peak, any setting", "Ripple, dB"], rows)


def run_mha(config, folder):
    """The CPU seconds that openMHA takes. psutil counts in ticks, so long sounds are needed."""
    (folder / "fit.cfg").write_text(config)
    before = psutil.Process().cpu_times()
    command = ["mha", "?read:fit.cfg", "cmd=start", "cmd=quit"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = psutil.Process().cpu_times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def mha_seconds(folder, rate, hop):
    """Its bare five-band compressor, with no limiter, less a run that only copies the file."""
    files = f"nchannels_in=2\nsrate={rate}\nfragsize={hop}\niolib=MHAIOFile\n"
    files += "io.in=in.wav\nio.out=out.wav\n"
    chain = [
        "algos=[fftfilterbank dc combinechannels]",
        "fftfilterbank.ftype=edge",
        "fftfilterbank.fscale=linear",
        "fftfilterbank.ovltype=rect",
        f"fftfilterbank.f=[0 500 1000 2000 4000 {rate // 2}]",
        "dc.gtmin=[20]",
        "dc.gtstep=[20]",
        f"dc.gtdata=[{';'.join(['[10 10 5 0 -10]'] * 10)}]",
        "dc.log_interp=yes",
        "dc.tau_attack=[0.004]",
        "dc.tau_decay=[0.046]",
        "dc.chname=fftfilterbank_nchannels",
        "combinechannels.outchannels=2",
    ]
    work = "mhalib=overlapadd\nmha.plugin_name=mhachain\n"
    work += f"mha.fftlen={4 * hop}\nmha.wnd.len={2 * hop}\n"
    work += "".join(f"mha.mhachain.{line}\n" for line in chain)
    return run_mha(files + work, folder) - run_mha(files + "mhalib=identity\n", folder)


def cpu_seconds(function, blocks):
    start = time.process_time()
    for block in blocks:
        function(block)
    return time.process_time() - start


def contenders(sound, rate, folder):
    """Functions that each give the CPU seconds for the whole sound."""
    found = {}
    for name, frames in [("whole", len(sound)), ("blocks of 1024", 1024), ("blocks of 128", 128)]:
        blocks = [sound[start : start + frames] for start in range(0, len(sound), frames)]
        found[f"pairfit, {name}"] = partial(cpu_seconds, Compressor(FITTING, rate).process, blocks)
    if shutil.which("mha"):
        soundfile.write(folder / "in.wav", sound, rate, "FLOAT")
        found |= {
            f"openMHA, hop {hop}": partial(mha_seconds, folder, rate, hop) for hop in MHA_HOPS
        }
    sections = signal.butter(32, 0.3, output="sos")
    found["sosfilt, 16 sections"] = partial(
        cpu_seconds, partial(signal.sosfilt, sections, axis=0), [sound.astype(float)]
    )
    if find_spec("clarity"):
        from clarity.enhancer.multiband_compressor import MultibandCompressor

        settings = {"attack": 10, "release": 100, "threshold": -40, "ratio": 4}
        peer = MultibandCompressor(list(BAND_EDGES_HZ[1:-1]), rate, settings)
        found["pyclarity"] = lambda: (
            cpu_seconds(peer, [sound[:rate].T.astype(float)]) * len(sound) / rate
        )
    return found


def speed(folder):
    columns = {}
    for rate in (48000, 16000):
        if SHARED.is_dir():
            name, mono = "speech", soxr.resample(tsp_speech(SHARED, every=9), 16000, rate)
        else:
            name, mono = "noise", noise(70, 5, rate)[:, 0]
        sound = stereo(np.resize(mono, SECONDS * 48000), 70)
        silence = sound * (np.arange(len(sound)) < rate // 10)[:, None]
        for label, samples in [(name, sound), ("silence", silence)]:
            timers = contenders(samples, rate, folder)
            rounds = [[timer() for timer in timers.values()] for _ in range(ROUNDS)]
            speeds = len(samples) / rate / np.median(rounds, axis=0)
            columns[f"{rate // 1000} kHz, {label}"] = dict(zip(timers, speeds, strict=True))
    rows = [[name, *(f"{column[name]:.0f}" for column in columns.values())] for name in timers]
    if peers := [name for name in timers if name.startswith("openMHA")]:
        ratios = [c["pairfit, whole"] / max(c[name] for name in peers) for c in columns.values()]
        rows.append(["pairfit, whole ÷ fastest openMHA", *(f"{ratio:.1f}" for ratio in ratios)])
    table("Times real time, stereo, one core", ["", *columns], rows)


def exported_to_openmha(folder):
    rows, rate = [], MHA_SAMPLE_RATE
    for level in LEVELS:
        sound, errors = noise(level, 3, rate), []
        soundfile.write(folder / "in.wav", sound / to_pascals(120), rate, "FLOAT")
        for fitting in (example.personalised for example in EXAMPLES):
            run_mha(openmha_config(fitting, 110), folder)
            output = soundfile.read(folder / "out.wav")[0][: len(sound)] * to_pascals(120)
            gains = centre_levels_db(output[rate:], rate) - centre_levels_db(sound[rate:], rate)
            errors.extend(gains - fitting.gain_table(level)[:, 0])
        rows.append([f"{level} dB SPL", *map(span, np.transpose(errors))])
    table("Gain error of the export in openMHA, dB", ["Level", *BAND_NAMES], rows)


def main():
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        speed(Path(folder))
        if sys.argv[1:] == ["speed"]:
            return
        noise_accuracy()
        if SHARED.is_dir():
            speech_accuracy()
        timing()
        delay()
        if shutil.which("mha"):
            exported_to_openmha(Path(folder))


if __name__ == "__main__":
    main()
