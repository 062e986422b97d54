"""What the store holds for an export, beyond the sessions."""

from typing import TypedDict

from pairfit.languages import ENGLISH, LANGUAGES
from pairfit.records import settings
from pairfit.records.booth import Needs
from pairfit.records.exports.handover import ASSUMED_AID, AssumedAid
from pairfit.records.report.letterhead import NO_CLINIC, Letterhead
from pairfit.records.store import Store


class Details(TypedDict):
    """The keywords of `export`."""

    name: str
    clinic: Letterhead
    language: str
    aid: AssumedAid


NO_DETAILS = Details(name="", clinic=NO_CLINIC, language=ENGLISH, aid=ASSUMED_AID)


def stored_details(store: Store, client: str) -> Details:
    """With these, `export` writes what the window does."""
    known = store.client(client)
    language = (store.recall(settings.NEEDS, client) or Needs()).language
    return Details(
        name=known.name if known else "",
        clinic=store.recall(settings.CLINIC) or NO_CLINIC,
        language=language if language in LANGUAGES else ENGLISH,
        aid=store.recall(settings.AID) or ASSUMED_AID,
    )
