"""The booth and the open client's needs, taken together."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from pairfit.errors import StoreError
from pairfit.languages import translated
from pairfit.records import settings
from pairfit.records.booth import Booth, Needs, OwnDigits
from pairfit.records.store import Store
from pairfit.session.listener.prompts import Prompt


@dataclass(frozen=True)
class ListenerSetup:
    booth: Booth = field(default_factory=Booth)
    needs: Needs = field(default_factory=Needs)

    @classmethod
    def recall(cls, store: Store, client: str | None) -> Self:
        booth = needs = None
        with suppress(StoreError):  # The window reports damage; the session must still open.
            booth = store.recall(settings.BOOTH)
            needs = store.recall(settings.NEEDS, client) if client else None
        return cls(booth or Booth(), needs or Needs())

    def remember(self, store: Store, client: str | None) -> None:
        store.remember(settings.BOOTH, self.booth)
        if client:
            store.remember(settings.NEEDS, self.needs, client)

    @property
    def has_cues(self) -> bool:
        return self.needs.cues or self.booth.screen == "none"

    @property
    def digits(self) -> OwnDigits | None:
        return self.booth.digits.get(self.needs.language)

    def with_digits(self, own: OwnDigits | None) -> Self:
        digits = {**self.booth.digits, self.needs.language: own}
        kept = {language: each for language, each in digits.items() if each}
        return replace(self, booth=replace(self.booth, digits=kept))

    def text(self, prompt: Prompt) -> str:
        """In the client's language, and the clinic's own words if it has any."""
        language = self.needs.language
        own = self.booth.wording.get(language, {})
        return own.get(prompt.name) or translated(prompt, language)
