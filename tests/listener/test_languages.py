"""The catalogues, and whose language is whose."""

from datetime import date

import pytest
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po

from pairfit.errors import InputError
from pairfit.languages import LANGUAGES, LOCALE, translated
from pairfit.records.booth import Booth, Needs
from pairfit.records.report import handout_words
from pairfit.records.report.handout_words import Words
from pairfit.records.safekeeping.transfer import back_up, restore
from pairfit.records.store import Client, Store
from pairfit.session.listener import prompts
from pairfit.session.listener.prompts import Prompt
from pairfit.session.listener.setup import ListenerSetup
from tests.session.rig import PLAN, Rig

TRANSLATED = list(LANGUAGES)[1:]


def test_each_catalogue_is_offered():
    assert sorted(path.stem for path in LOCALE.glob("*.po")) == sorted(TRANSLATED)


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_catalogue_has_every_prompt_and_no_other_as_babel_reads_it(language):
    sources = (extract_from_file("python", each.__file__) for each in (prompts, handout_words))
    extracted = {message for source in sources for _, message, *_ in source}
    with (LOCALE / f"{language}.po").open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    texts = {each.id: each.string for each in catalogue if each.id and not each.fuzzy}
    assert set(texts) == extracted
    assert {each.value: translated(each, language) for each in (*Prompt, *Words)} == texts
    assert not list(catalogue.check())  # Each placeholder is kept.
    assert "Model-translated" in catalogue.header_comment


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_prompt_names_a_button_as_the_button_reads(language):
    for prompt, button in (
        (Prompt.ABOUT_TOO_LOUD, Prompt.TOO_LOUD),
        (Prompt.DISCOMFORT, Prompt.TOO_LOUD),
        (Prompt.DIGIT_INSTRUCTIONS, Prompt.OK),
    ):
        assert translated(button, language) in translated(prompt, language)


def test_the_language_follows_the_client_and_the_wording_the_language(tmp_path):
    rig = Rig().open()
    booth = Booth(wording={"es": {"PREFERENCE": "¿Cuál le gusta más?"}})
    rig.controller.set_up_listener(ListenerSetup(booth, Needs("es")))
    back_up(rig.store, tmp_path / "backup.sqlite")
    restore(store := Store(), tmp_path / "backup.sqlite")
    controller = Rig(store).controller
    read = []
    for code in ("C2", "c1"):
        controller.admit(Client(code), PLAN, date.today())
        read.append([controller.listener.text(each) for each in (Prompt.PREFERENCE, Prompt.LISTEN)])
    assert read == [["Which one do you prefer?", "Listen."], ["¿Cuál le gusta más?", "Escuche."]]


def test_a_clinics_own_language_starts_from_the_english():
    setup = ListenerSetup(Booth(wording={"../Suomi": {"LISTEN": "Kuuntele."}}), Needs("../Suomi"))
    assert [setup.text(Prompt.LISTEN), setup.text(Prompt.OK)] == ["Kuuntele.", "OK"]
    with pytest.raises(InputError, match="1 to 300 characters"):
        Booth(wording={"en": {"LISTEN": "x" * 301}})
