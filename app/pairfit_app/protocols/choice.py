"""The protocols side by side and, for one with conditions, where this client stands."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QRadioButton

from pairfit.errors import InputError
from pairfit.protocols import Protocol
from pairfit.records.plan import Plan
from pairfit.records.study.departures import as_condition
from pairfit.records.study.roster import NOT_BEGUN
from pairfit.session.controller import Controller
from pairfit.session.planning.duration import Summary, minutes_of
from pairfit.session.planning.outlook import widest_difference_db
from pairfit.session.view import View
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import button, choice, column, holder, label, row
from pairfit_app.controls.panel import Panel
from pairfit_app.protocols.facts import Facts
from pairfit_app.protocols.manager import ProtocolsDialog, title_of

COLUMNS = 2


class Offer(NamedTuple):
    title: str
    purpose: str
    summary: Summary
    widest_db: int | None
    """How far apart this client's settings would be, where only their ratios differ."""


class ProtocolCard(QFrame):
    """A click anywhere on it chooses the protocol."""

    def __init__(self, offer: Offer) -> None:
        super().__init__()
        self.setObjectName("card")
        self.option = QRadioButton(offer.title.replace("&", "&&"))
        self.option.setObjectName("heading")
        self.option.toggled.connect(self._mark)
        summary = offer.summary
        self.time = label("", "title", wrap=False)
        self.time.setToolTip("Without breaks.")
        adjusts = summary.adjusts
        if offer.widest_db is not None:
            adjusts += f". For this client, settings differ by {offer.widest_db} dB at most"
        facts = {
            "Length": summary.pairs + (", then the checks" if summary.checks else ""),
            "Adjusts": adjusts,
            "Checks": summary.checks or "none",
            "Evidence": summary.evidence,
        }
        table = Facts(*facts)
        table.say(*facts.values())
        self.facts = holder(column(label(offer.purpose), table))
        layout = column(row(self.option, None, self.time), self.facts, None)
        layout.setContentsMargins(14, 10, 14, 10)
        self.setLayout(layout)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not self.option.isChecked():
            self.option.click()

    def _mark(self, is_chosen: bool) -> None:
        self.setProperty("chosen", is_chosen)
        self.style().polish(self)


class ProtocolChoice(Panel):
    chosen = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.cards: dict[str, ProtocolCard] = {}
        self._offers: dict[str, Offer] = {}
        self._listed: object = None
        self._is_brief = False
        self._edited: Plan | None = None
        self._group, self._grid = QButtonGroup(self), QGridLayout()
        for at in range(COLUMNS):
            self._grid.setColumnStretch(at, 1)
        self.condition = choice("Condition", {})
        self.condition.activated.connect(self._choose_condition)
        self._conditions = holder(row(label("Condition", wrap=False), self.condition, None))
        self.condition.setMinimumContentsLength(44)
        self._conditions.hide()
        self.manage = button("Protocols…", self._manage)
        heading = row(
            label("Choose a protocol", "heading", wrap=False),
            label("Your choice is kept for the next client.", "muted", wrap=False),
            None,
            self.manage,
        )
        self.setLayout(column(heading, self._grid, self._conditions))

    @property
    def options(self) -> dict[str, QRadioButton]:
        return {name: card.option for name, card in self.cards.items()}

    def show_view(self, view: View) -> None:
        record = view.record
        session = record and (record.id, record.plan.protocol, record.plan.basis)
        device = view.connection.calibration, view.listener.has_cues
        if (listed := (session, device, view.protocol_changes)) != self._listed:
            self._listed = listed
            self.refresh()

    def set_brief(self, is_brief: bool) -> None:
        """Names and times alone, to leave room for the details."""
        self._is_brief = is_brief
        for card in self.cards.values():
            card.facts.setVisible(not is_brief)

    def show_time_of(self, edited: Plan | None) -> None:
        """The chosen card follows the details, since one ear at a time takes twice the pairs."""
        self._edited = edited
        minutes = {name: offer.summary.minutes for name, offer in self._offers.items()}
        if edited and edited.protocol and not edited.protocol.order:
            condition = as_condition(edited, use_earlier=False)
            has_cues = self.backend.view.listener.has_cues
            minutes[edited.protocol.name] = minutes_of([condition], has_cues)
        for name, card in self.cards.items():
            card.time.setText(f"About {minutes[name]} min")

    def refresh(self) -> None:
        self.backend.do(_look_up, lambda found: self._show(*found))

    def _show(self, offers: dict[str, Offer], states: dict[str, str]) -> None:
        if offers != self._offers:
            self._offer(offers)
        record = self.backend.view.record
        protocol = record.plan.protocol if record else None
        self._group.setExclusive(False)  # A session may have no protocol.
        for name, option in self.options.items():
            option.setChecked(protocol is not None and name == protocol.name)
        self._group.setExclusive(True)
        self.condition.clear()
        self._conditions.setVisible(bool(protocol and protocol.order))
        if protocol:
            for place, name in enumerate(protocol.order, start=1):
                self.condition.addItem(f"{place}. {name} ({states.get(name, NOT_BEGUN)})", name)
            self.condition.setCurrentIndex(self.condition.findData(protocol.condition.name))

    def _offer(self, offers: dict[str, Offer]) -> None:
        for card in self.cards.values():
            card.hide()
            card.deleteLater()
        self._offers = offers
        self.cards = {name: ProtocolCard(offer) for name, offer in offers.items()}
        for at, (name, card) in enumerate(self.cards.items()):
            card.option.clicked.connect(partial(self._choose, name, None))
            self._group.addButton(card.option)
            self._grid.addWidget(card, *divmod(at, COLUMNS))
        self.set_brief(self._is_brief)
        self.show_time_of(self._edited)

    def _choose(self, name: str, condition: str | None) -> None:
        def refused(message: str) -> None:
            self.refresh()
            self.backend.failed.emit(message)

        self.backend.do(
            lambda controller: controller.choose_protocol(name, condition),
            lambda _: self.chosen.emit(),
            refused,
        )

    def _choose_condition(self) -> None:
        if (record := self.backend.view.record) and record.plan.protocol:
            self._choose(record.plan.protocol.name, self.condition.currentData())

    def _manage(self) -> None:
        ProtocolsDialog(self, self.backend).open()


def _look_up(controller: Controller) -> tuple[dict[str, Offer], dict[str, str]]:
    """The offers, and how far the client has come in each condition."""
    library, record = controller.clinic.library, controller.record
    offers = {each.name: _offer_of(each, controller) for each in library.protocols}
    if record and (protocol := record.plan.protocol) and protocol.order:
        for participant in library.roster(protocol.name, record.client).participants:
            return offers, participant.states
    return offers, {}


def _offer_of(protocol: Protocol, controller: Controller) -> Offer:
    record, widest_db = controller.record, None
    if record and all(each.space == "paper" for each in protocol.conditions):
        calibration = controller.connection.state.calibration
        with suppress(InputError):  # Choosing it says why it does not fit this client.
            plans = [each.applied_to(record.plan) for each in protocol.conditions]
            widest_db = round(max(widest_difference_db(plan, calibration) for plan in plans))
    summary = Summary.of(protocol, controller.listener.has_cues)
    return Offer(title_of(protocol), protocol.description, summary, widest_db)
