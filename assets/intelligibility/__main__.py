"""Label the scenes and train the shipped models. A second run takes up where the first stopped."""

from pathlib import Path

import joblib
import typer
from rich.progress import track

from pairfit.intelligibility.features.gemaps import opensmile_works
from pairfit.intelligibility.features.sets import Features
from pairfit.intelligibility.features.talker import WEIGHTS
from pairfit.intelligibility.model import save_model
from pairfit.intelligibility.predict import DEFAULT_MODEL, EGEMAPS_MODEL

from . import models, network, people
from .labels import read_labels, update_labels
from .material import Material

SCENES = 3200


def main(data: Path) -> None:
    """Make the shipped intelligibility models from the recordings and audiograms in DATA.

    Labelling needs HASPI: pip install --no-deps pyclarity==0.9.0

    Only scenes that are new or have changed are labelled. Delete talker.npz to train that network
    again, and build/intelligibility after changing the features. Without openSMILE, the eGeMAPS
    model is skipped.

    DATA holds this public data, none of which is part of pairfit:

    speech/tsp/TALKER/*.flac: the 211 sentences that labels.csv names, from Peter Kabal's TSP Speech
    Database.

    noise/cafeteria.flac, restaurant.flac and music_vibe_ace.flac, for training: by waweee
    (freesound 370973), stephan (soundbible 1664), and Kevin MacLeod ("Vibe Ace").

    noise/babble_room.flac, traffic.flac and babble_12_talkers.flac, for testing: by Breviceps
    (freesound 457043); by gezortenplotz and Porrumentzio (freesound 44796); and a mix of other
    sentences by 12 TSP talkers, eight of whom are heard in training.

    audiograms/nhanes/P_AUX_thresholds.csv: NHANES 2017-2020, US National Center for Health
    Statistics.

    audiograms/clarity/listeners.json: the Clarity Project's listeners, from pyclarity.

    people/ohhr.csv: 64 listeners of the Oldenburg Hearing Health Record (Jafri et al. 2025, doi
    10.5281/zenodo.16919812, CC BY 4.0), with the columns left_250 to right_4000, dtt_srt_db and
    goesa_srt_db.
    """
    material = Material(data)
    update_labels(material, SCENES)
    if not WEIGHTS.exists():
        memory = joblib.Memory(models.CACHE / "examples", verbose=0)
        example = memory.cache(network.example, ignore=["material"])
        recipes = track(network.recipes(material), "Making examples", network.SCENES)
        network.train([example(recipe, material) for recipe in recipes], WEIGHTS)
    stacks = {DEFAULT_MODEL: Features("auditory")}
    if opensmile_works():
        stacks[EGEMAPS_MODEL] = Features("egemaps")
    for path, features in stacks.items():
        model = models.train(features, read_labels(), material)
        if path == DEFAULT_MODEL:
            model = people.tuned(model, material)
        save_model(model, path, replace=True)
        print(f"{path.name}: RMSE {model.card.rmse:.1f} on the test scenes")


app = typer.Typer(add_completion=False, rich_markup_mode=None)
app.command()(main)
app()
