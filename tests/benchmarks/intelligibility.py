"""The intelligibility models: accuracy, speed, and how they stand against people.

Name sections to run only those: python -m tests.benchmarks.intelligibility speed thresholds
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from scipy.optimize import least_squares
from scipy.special import expit

from assets.intelligibility import models, noises, people, scenes
from assets.intelligibility.labels import label, read_labels
from assets.intelligibility.material import Material
from pairfit import Audiogram, Compressor, predict_intelligibility, prescribe
from pairfit.hearing.audiogram import PURE_TONE_MEAN_HZ
from pairfit.hearing.examples import EXAMPLES
from pairfit.intelligibility import curves
from pairfit.intelligibility.features.sets import Features
from pairfit.intelligibility.listener import Listener
from pairfit.intelligibility.metrics import metrics
from pairfit.intelligibility.predict import open_model, shipped_models
from pairfit.intelligibility.samples import SENTENCES, sample_of, sounds
from pairfit.intelligibility.training import read_corpus
from pairfit.records import exports
from pairfit.session.simulation import simulate_session
from pairfit.sound.scene import Scene, Stimulus, mix
from tests.intelligibility.against_people import (
    SentenceTest,
    clarity_differences,
    n4_unaided_percent,
    oldenburg_misses_db,
    paper_scores,
    rms,
    untuned,
)
from tests.intelligibility.sounds import write_clip
from tests.records.sessions import plan_of

DATA = Path(__file__).parents[3] / "shared" / "data"
MATERIAL = Material(DATA)
SLOPING = Audiogram(
    {250: 35, 500: 35, 1000: 40, 2000: 50, 4000: 60, 6000: 65},
    {250: 35, 500: 40, 1000: 45, 2000: 55, 4000: 65, 6000: 65},
)
BOTH = {"Stack alone": untuned(), "auditory": open_model()}


def show(headings, rows):
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in row), "|")
    print(flush=True)


def split(name):
    return [each for each in read_labels() if each.split == name]


def cpu_s(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def accuracy():
    test = split("test")
    spoken = [each for each in test if each.speech and each.noise != noises.QUIET]
    subsets = {
        "All test scenes": test,
        "SNR under 0 dB": [each for each in spoken if each.snr_db < 0],
        "SNR 0 to 15 dB": [each for each in spoken if 0 <= each.snr_db < 15],
        "SNR 15 dB and over": [each for each in spoken if each.snr_db >= 15],
        "Quiet": [each for each in test if each.noise == noises.QUIET],
        "Noise alone": [each for each in test if not each.speech],
        "With a loss of SNR": [each for each in test if each.snr_loss_db],
        "Unseen shipped sentences": split("shipped"),
    }
    stacks = BOTH | {name: open_model(name) for name in list(shipped_models())[1:]}
    rows = []
    for name, labels in subsets.items():
        pairs = [models.scores_and_predictions(each, labels, MATERIAL) for each in stacks.values()]
        rmses = [metrics(*pair).rmse for pair in pairs]
        rows.append([name, len(labels), *rmses, float(pairs[0][0].std())])
    show(["RMSE", "Scenes", *stacks, "SD of the labels"], rows)


def encoder():
    """All three stacks on one subset, since wav2vec2 is slow."""
    subset = split("train")[:450] + split("test")[:150]
    kinds = [Features(), Features("egemaps")]
    kinds.append(Features("wav2vec2", encoder="facebook/wav2vec2-base-960h").fetched())
    rows = [[each.kind, models.train(each, subset, MATERIAL).card.rmse] for each in kinds]
    show(["Trained on 450 scenes", "RMSE on 150"], rows)


def scatter():
    """How far a label moves when nothing changes but the stretch of noise."""
    labels = split("test")[:120]

    def another_stretch(name, frames, rate, material, rng):
        noises.background(name, frames, rate, material, rng)  # later draws stay as they were
        return noises.background(name, frames, rate, material, np.random.default_rng(frames))

    with patch.object(scenes, "background", another_stretch):
        again = [label(scenes.draw(each.seed, MATERIAL), MATERIAL).haspi for each in labels]
    changes = models.percent_correct(again) - models.percent_correct([e.haspi for e in labels])
    show(["Test scenes", "SD of a label over stretches of noise"], [[120, rms(changes) / 2**0.5]])


def speed():
    from assets.intelligibility.haspi import FREQUENCIES_HZ, quick_haspi, stock_haspi

    rows = []
    for each in [e for e in split("test") if e.speech and not e.snr_loss_db][:13]:
        clean, heard, span = scenes.render(each, MATERIAL)
        audiogram = MATERIAL.audiogram(each.ear)
        ear = clean, heard[span], each.sample_rate, audiogram.thresholds_db_hl(FREQUENCIES_HZ)[0]
        ours_s, _ = cpu_s(predict_intelligibility, heard[span], each.sample_rate, audiogram)
        (stock_s, stock), (quick_s, quick) = cpu_s(stock_haspi, *ear), cpu_s(quick_haspi, *ear)
        rows.append([stock_s, quick_s, ours_s, abs(quick - stock), abs(each.haspi - stock)])
    stock_s, quick_s, ours_s = np.mean(rows[1:], axis=0)[:3]  # the first compiles and loads
    gaps = [f"{gap:.4f}" for gap in np.max(rows, axis=0)[3:]]
    show(
        ["12 clips, one ear", "CPU ms a clip", "Times faster", "Largest change of score"],
        [
            ["Stock HASPI", 1000 * stock_s, 1.0, ""],
            [
                "HASPI as run for labels",
                1000 * quick_s,
                stock_s / quick_s,
                "{} (stored: {})".format(*gaps),
            ],
            ["predict_intelligibility", 1000 * ours_s, stock_s / ours_s, ""],
        ],
    )
    fitting = prescribe(SLOPING, "fig6")
    sound = np.tile(mix(Stimulus(Scene(), SENTENCES, 65, 0), 48000), (20, 1))
    jobs = {
        "First forecast": (curves.forecast, SLOPING, fitting, fitting.adjusted(2), 100),
        "Next forecast": (curves.forecast, SLOPING, fitting, fitting.adjusted(3), 100),
        "30 s at 48 kHz": (predict_intelligibility, sound[: 30 * 48000], 48000, SLOPING),
        "300 s at 48 kHz": (predict_intelligibility, sound[: 300 * 48000], 48000, SLOPING),
    }
    show(["Two ears", "CPU s"], [[name, f"{cpu_s(*job)[0]:.2f}"] for name, job in jobs.items()])


def haspi_percent(clean, heard, audiogram):
    from assets.intelligibility.haspi import FREQUENCIES_HZ, quick_haspi

    pair = (x[:, 0].astype(float) for x in (clean, heard))
    thresholds = audiogram.thresholds_db_hl(FREQUENCIES_HZ)[0]
    return float(models.percent_correct(quick_haspi(*pair, 16000, thresholds)))


def oldenburg():
    """Sentence thresholds in steady noise, one listener left out at a time."""
    everyone = people.oldenburg(MATERIAL)
    mild = [each for each in everyone if each.loss_db_hl < people.MOST_LOSS_DB_HL]
    test, rows = SentenceTest(MATERIAL, "speech-shaped"), []
    for name, model in BOTH.items():
        alone, _ = oldenburg_misses_db(test, mild, model, with_digits=False)
        given, shift_db = oldenburg_misses_db(test, mild, model, with_digits=True)
        rows.append([name, *(f"{db:.2f}" for db in (rms(alone), rms(given), shift_db))])
    losses, srts = np.array([(each.loss_db_hl, each.sentence_srt_db) for each in mild]).T
    line = [
        srts[n] - np.polyval(np.polyfit(np.delete(losses, n), np.delete(srts, n), 1), losses[n])
        for n in range(len(mild))
    ]
    rows.append(["A line on the pure-tone mean", f"{rms(line):.2f}", "", ""])
    show([f"{len(mild)} listeners, dB", "RMS miss", "With digit test", "Mean moves by"], rows)


def worse_ears():
    """The Oldenburg listeners to whom nothing was fitted, as if their noise was at 65 dB SPL."""
    everyone, test = people.oldenburg(MATERIAL), SentenceTest(MATERIAL, "speech-shaped")
    losses = np.array([each.loss_db_hl for each in everyone])
    gloom_db = np.array([test.srt_db(each.untested) - each.sentence_srt_db for each in everyone])
    gloom_db -= gloom_db[losses < people.MOST_LOSS_DB_HL].mean()
    rows = []
    for low, high in pairwise((people.MOST_LOSS_DB_HL, 55, 80)):
        theirs = gloom_db[(low <= losses) & (losses < high)]
        rows.append([f"{low:g} to {high}", len(theirs), theirs.mean(), theirs.std()])
    show(["dB HL", "Listeners", "Too gloomy by, dB", "SD"], rows)


def thresholds():
    """The SNR for 50 %, on unseen talkers, beside published_speech_in_noise.csv."""
    babble = "noise/babble_12_talkers"
    steady_65, babble_65, babble_80, reverberant = (
        SentenceTest(MATERIAL, noise, 3, level_db_spl, t60_s=t60_s)
        for noise, level_db_spl, t60_s in (
            ("speech-shaped", 65, 0), (babble, 65, 0), (babble, 80, 0), ("speech-shaped", 65, 0.7)
        )
    )  # fmt: skip
    impaired = [Listener(MATERIAL.audiogram(ear)) for ear in MATERIAL.ears(True, 40, 60)[:5]]

    def column(model):
        normal_db = steady_65.srt_db(model=model)
        return [
            normal_db,
            babble_65.srt_db(model=model),
            float(np.median([babble_80.srt_db(each, model) for each in impaired])),
            reverberant.srt_db(model=model) - normal_db,
            n4_unaided_percent(model),
        ]

    published = {
        "Normal, speech-shaped noise": "-2.5 to -3 (HINT, CLUE)",
        "Normal, babble": "2.8 to 4.3 (QuickSIN)",
        "40 to 60 dB HL, babble, 80 dB SPL": "10 to 14.3 (QuickSIN)",
        "Cost of 0.7 s of reverberation": "4.7",
        "N4 unaided in quiet at 65 dB SPL, % correct": "An SII of 0.03",
    }
    rows = zip(published, *map(column, BOTH.values()), published.values(), strict=True)
    show(["SRT, dB SNR", *BOTH, "People"], rows)


def ratios():
    """Akbarzadeh et al.'s ten subjects, with their prescribed and their own ratios."""

    def scorer(model):
        return lambda _, x, ears: predict_intelligibility(x, 16000, ears, model=model).percent

    rows = []
    for name, score in ({n: scorer(m) for n, m in BOTH.items()} | {"HASPI": haspi_percent}).items():
        before, after = paper_scores(score).swapaxes(0, 1)
        changes = [float((after - before)[:, :count].mean()) for count in (6, 3)]
        rows.append([name, float(before.mean()), float(after.mean()), *changes])
    show(["% correct", "Prescribed", "Personalised", "Change", "On the first three"], rows)

    rows = []
    for name, scene in (("Babble", Scene()), ("Quiet", Scene(noise=None))):
        forecasts = [
            curves.forecast(
                e.audiogram, e.prescribed, e.personalised, 100, scene=scene, levels_db_spl=(65, 80)
            )
            for e in EXAMPLES
        ]
        for found in zip(*(each.differences for each in forecasts), strict=True):
            means = np.mean([(each.points, each.low, each.high) for each in found], axis=0)
            told = sum(each.verdict != "none" for each in found)
            rows.append([f"{name}, {found[0].level_db_spl:g} dB SPL", *means, told])
    show(["The results pane", "Mean difference", "From", "To", "Said to differ, of 10"], rows)


def margin():
    """How often HASPI tells which of two systems served a Clarity listener better."""
    haspi, listener = clarity_differences(DATA)
    rows = []
    for low, high in pairwise((0, 5, 10, 15, 25, 100)):
        within = (low <= abs(haspi)) & (abs(haspi) < high)
        right = 100 * np.mean((haspi * listener)[within] > 0)
        rows.append([f"{low} to {high}", within.sum(), right])
    show(["HASPI's difference, points", "Pairs", "Right way, %"], rows)


def presbycusis():
    """Varnet et al.'s 459 listeners, to whom nothing was fitted: consonants through linear gain.

    Give the path of mat_full.txt, from github.com/LeoVarnet/Presbycusis_analysis. NAL-R stands in
    for their gain, and steady noise at 0 dB SNR for theirs, so only the correlation is judged.
    """
    if not (paths := [each for each in sys.argv if each.endswith("mat_full.txt")]):
        print("Give the path of Varnet et al.'s mat_full.txt for their listeners.\n")
        return
    table = np.loadtxt(paths[0])
    table = table[np.isfinite(table).all(axis=1)]
    measured = table[:, 6:8].T  # consonants right of 48, in quiet and in noise
    heard = [
        sounds(sample_of(scene), 65.0)[:3]
        for scene in (Scene(noise=None), Scene(noise="speech-shaped", snr_db=0))
    ]

    def percents(thresholds_db_hl):
        curve = dict(zip(PURE_TONE_MEAN_HZ, thresholds_db_hl, strict=True))
        ears = Audiogram(curve, curve)
        fitting = prescribe(ears, rule="nal-rp")
        aided = [[Compressor(fitting, 16000).process(x) for x in row] for row in heard]
        return [
            [
                np.mean([predict_intelligibility(x, 16000, ears, model=m).percent for x in row])
                for row in aided
            ]
            for m in BOTH.values()
        ]

    predicted = np.array([percents(row[8:]) for row in table]).transpose(1, 2, 0)
    columns = dict(zip(BOTH, predicted, strict=True)) | {"The pure-tone mean": [-table[:, 2]] * 2}
    rows = [
        [name, *(f"{metrics(*pair).pearson:.2f}" for pair in zip(measured, both, strict=True))]
        for name, both in columns.items()
    ]
    show([f"{len(table)} listeners, Pearson's r", "Quiet", "Noise"], rows)


def export():
    """`pairfit export` of a report whose forecast is not stored, for unequal ears."""
    plan = replace(plan_of(1), audiogram=SLOPING, prescribed=prescribe(SLOPING, "fig6"))
    record = replace(simulate_session("S", plan, 1)[0], forecast=None)
    with tempfile.TemporaryDirectory() as folder:
        exports.export([record], "json", Path(folder, "s.json"))
        command = [sys.executable, "-c", "from pairfit_app.cli import main; main()", "export"]
        as_users_run_it = {name: x for name, x in os.environ.items() if "NUM_THREADS" not in name}
        times = []
        for _ in range(5):
            start, cpu_start = time.perf_counter(), sum(os.times()[2:4])
            arguments = ["s.json", "-o", "s.pdf", "--replace"]
            subprocess.check_output(command + arguments, cwd=folder, env=as_users_run_it)
            times.append([time.perf_counter() - start, sum(os.times()[2:4]) - cpu_start])
    show(["Median of 5", "Seconds", "CPU s"], [["pairfit export", *np.median(times, axis=0)]])


def listeners():
    """What hearing tests add to MBSTOI on CPC1's real scores, one listener left out at a time."""
    with (DATA / "intelligibility/cpc1_responses.csv").open() as file:
        mbstoi = {r["signal"]: float(r["mbstoi"]) for r in csv.DictReader(file) if r["mbstoi"]}
    corpus = read_corpus(DATA / "intelligibility/cpc1", test=False, paper=True)
    clips = [clip for clip in corpus.clips if clip.path.stem in mbstoi]
    who = np.array([clip.path.stem.split("_")[1] for clip in clips])
    scores = np.array([clip.score for clip in clips])
    people = [clip.listener for clip in clips]
    losses = np.array(
        [p.audiogram.thresholds_db_hl([500, 1000, 2000, 4000]).mean(1).min() for p in people]
    )
    srts = np.array([p.srt_db for p in people])
    severe, high = np.array([p.categories() for p in people])[:, [2, 4]].T
    additions = {
        "MBSTOI alone": [],
        "+ audiogram category": [severe],
        "+ digit category": [high],
        "+ both categories": [severe, high],
        "+ better-ear mean threshold": [losses / 40],
        "+ digit threshold": [srts / 10],
        "+ both thresholds": [losses / 40, srts / 10],
    }
    squares, rows = {}, []
    for name, columns in additions.items():
        inputs = np.column_stack(
            [np.ones(len(clips)), [mbstoi[c.path.stem] for c in clips], *columns]
        )
        squares[name] = np.array(
            [left_out_squares(inputs, scores, who == w) for w in np.unique(who)]
        )
        counts = np.unique(who, return_counts=True)[1]
        draws = np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))
        now, alone = (
            np.sqrt(squares[n][draws].sum(1) / counts[draws].sum(1)) for n in (name, "MBSTOI alone")
        )
        low, top = np.percentile(now - alone, [2.5, 97.5])
        rows.append(
            [name, float(np.sqrt(squares[name].sum() / len(clips))), f"{low:+.1f} to {top:+.1f}"]
        )
    show([f"{len(clips):,} responses", "RMSE", "Change, 95 % interval over listeners"], rows)


def left_out_squares(inputs, scores, left_out):
    def errors(weights, rows):
        return 100 * expit(inputs[rows] @ weights) - scores[rows]

    weights = least_squares(errors, np.zeros(inputs.shape[1]), args=[~left_out]).x
    return np.sum(errors(weights, left_out) ** 2)


def memory():
    """The peak of `pairfit evaluate` in one process, on short clips in CPC3's layout."""
    rows = []
    for count in (2000, 20000):
        with tempfile.TemporaryDirectory() as folder:
            data = Path(folder, "clarity_CPC3_data/clarity_data")
            write_clip(data / "dev/signals/0.wav", 50)
            for index in range(1, count):
                os.link(data / "dev/signals/0.wav", data / f"dev/signals/{index}.wav")
            responses = [
                {"signal": str(n), "hearing_loss": "Mild", "correctness": n % 100}
                for n in range(count)
            ]
            (data / "metadata").mkdir()
            (data / "metadata/CPC3.dev.json").write_text(json.dumps(responses))
            command = [sys.executable, "-c", "from pairfit_app.cli import main; main()", "evaluate"]
            options = [folder, "--jobs", "1", "--cache", f"{folder}/cache"]
            process, peak = psutil.Popen(command + options, stdout=subprocess.DEVNULL), 0
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.2)
            assert process.returncode == 0
        rows.append([f"{count:,}", round(peak / 1e6)])
    show(["Clips", "Peak MB"], rows)


def main():
    sections = (
        oldenburg, worse_ears, thresholds, ratios, margin, presbycusis, listeners,
        accuracy, encoder, scatter, speed, export, memory,
    )  # fmt: skip
    for section in sections:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()


if __name__ == "__main__":
    main()
