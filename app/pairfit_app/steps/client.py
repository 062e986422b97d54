"""Step 1: the client, their audiogram, their aid and the baseline."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QWidget

from pairfit.errors import MAX_NAME_LENGTH, InputError
from pairfit.hearing.aid import Aid
from pairfit.hearing.audiogram import Audiogram
from pairfit.hearing.examples import EXAMPLE_SOURCE, EXAMPLES, Example
from pairfit.hearing.files import SUFFIXES
from pairfit.hearing.found import Found
from pairfit.prescribing.cautions import Caution
from pairfit.records.plan import Plan
from pairfit.records.record import SessionRecord
from pairfit.records.report.letterhead import MAX_LINE_LENGTH
from pairfit.records.store import Client
from pairfit.session.view import View
from pairfit_app.audiogram.editor import AudiogramEditor
from pairfit_app.audiogram.layout_memory import LayoutMemory
from pairfit_app.backend import Backend
from pairfit_app.controls.aid import AidPicker
from pairfit_app.controls.basics import (
    button,
    card,
    column,
    confirm,
    highlight,
    label,
    row,
    text_field,
)
from pairfit_app.controls.cautions import CautionList, Remedy
from pairfit_app.controls.panel import Panel
from pairfit_app.controls.pickers import ask_file
from pairfit_app.controls.reflow import Beside, scrolling
from pairfit_app.dialogs.whose import WhoseAudiogramDialog
from pairfit_app.steps.prescription import PrescriptionPicker

AUDIOGRAM_FILES = f"Audiograms ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"


class ClientStep(Panel):
    finished = Signal()
    listen = Signal()
    returned = Signal(str)
    """The id of the session that a return visit follows."""

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.edited = False
        """Whether the form holds anything that is not stored yet."""
        self._loaded: tuple[object, ...] | None = None
        self._shows_example = False
        """Whether the audiogram is an example's, whatever else has been typed."""
        self._is_typed_over = False
        """Until the example's session has closed, which must not clear what is being typed."""
        self.code = text_field("Client code", MAX_NAME_LENGTH, "Required")
        self.name = text_field("Name", MAX_NAME_LENGTH, "Optional")
        self.model = text_field(
            "The aid's make and model", MAX_LINE_LENGTH, "Make and model (optional)"
        )
        self._known = label("", "muted")
        self.editor = AudiogramEditor(LayoutMemory(backend))
        self.aid = AidPicker()
        self.prescription = PrescriptionPicker(backend)
        self.cautions = CautionList()
        self.go_on = button("&Continue", lambda: self.commit(self.finished.emit), "primary")
        self.go_on.setAutoDefault(True)  # Enter presses it, once it has the focus.
        self._last_visit = ""
        self.return_visit = button("Return &visit…", lambda: self.returned.emit(self._last_visit))
        self.return_visit.setAutoDefault(True)
        self.return_visit.hide()
        self._lay_out()
        self._set_aid(Aid())

        self.code.textEdited.connect(self._code_edited)
        for field in (self.name, self.model, self.editor.date):
            field.textEdited.connect(self._edit)
            field.returnPressed.connect(self._lead_on)
        self.code.returnPressed.connect(self.name.setFocus)
        self.editor.grid.finished.connect(self.go_on.setFocus)
        self.editor.offer = self._ask_whose
        self.editor.changed.connect(self._audiogram_edited)
        self.aid.changed.connect(self._aid_edited)
        self.prescription.changed.connect(self._edit)
        self.prescription.cautioned.connect(self._caution)

    def _lay_out(self) -> None:
        examples = QPushButton("E&xamples   ")
        menu = QMenu(examples)
        for example in EXAMPLES:
            menu.addAction(example.code, partial(self._load_example, example))
        examples.setMenu(menu)
        who = row(
            *(_caption("Client co&de", self.code), self.code),
            *(_caption("Na&me", self.name), self.name, self.return_visit),
        )
        who.setStretchFactor(self.code, 2)
        who.setStretchFactor(self.name, 3)
        tools = row(label("Audiogram", "heading"), None, button("&Import…", self._import), examples)
        hearing = column(card("", who), card("", tools, self.editor))
        hearing.setStretch(1, 1)
        aid = card("", row(label("Hearing aid", "heading", wrap=False), self.model), self.aid)
        fitting = column(aid, card("Baseline: the setting to beat", self.prescription, None))
        fitting.setStretch(1, 1)
        last = row(self._known, self.go_on)
        last.setStretch(0, 1)
        self.setLayout(column(scrolling(Beside(hearing, fitting, (3, 2))), self.cautions, last))

    def start_typing(self) -> None:
        """What is typed replaces the code of an example."""
        self.code.setFocus()
        if self._shows_example:
            self.code.selectAll()

    def show_record(self, record: SessionRecord) -> None:
        plan = record.plan
        loaded = record.id, record.client, plan.basis, record.aid_model, record.tested_on
        if self._loaded != loaded:
            self._loaded = loaded
            client = Client(record.client, self.backend.view.client_name)
            self._fill(client, plan.audiogram, record.tested_on, given=plan)
            self.model.setText(record.aid_model)
            self._shows_example = plan.source == EXAMPLE_SOURCE
            if self.focusWidget() is self.code:
                self.start_typing()
        if record.trials:
            self._known.setText("Changing the audiogram, aid or baseline starts a new session.")
        elif self._shows_example:
            self._known.setText("This is an example. To fit a client, type their code over it.")
        self._look_for_last_visit()

    def show_view(self, view: View) -> None:
        if view.record is None and self._loaded:
            if not self._is_typed_over:
                self._fill(None, None)
            self._loaded, self._is_typed_over = None, False

    def forget(self) -> None:
        """Drop what was typed, and show the open session."""
        if self.edited:
            self.edited, self._loaded = False, None
        self.redraw()

    def may_discard(self) -> bool:
        return not self.edited or confirm(
            self, "Discard what you have entered for this client?", "Discard"
        )

    def new_client(self) -> None:
        if self.may_discard():
            self._loaded = None
            self._fill(None, None)
            self.backend.do(lambda controller: controller.open(None))
            self.code.setFocus()

    def load_audiogram(self, client: Client, tested_on: date, audiogram: Audiogram) -> None:
        self._loaded = None

        def fill(_: None) -> None:
            self._fill(client, audiogram, tested_on)
            self.edited = True

        self.backend.do(lambda controller: controller.open(None), fill)

    def commit(self, then: Callable[[], object]) -> None:
        """Store what is in the form. If it cannot be used, say why and keep it as it is."""
        if not self.edited and self.backend.view.record:
            then()
            return
        try:
            client = Client(self.code.text().strip(), self.name.text().strip())
            plan, tested_on = self._plan(client.code), self.editor.tested_on
        except InputError as error:
            self.backend.failed.emit(str(error))
            return
        model = self.model.text()

        def done(_: None) -> None:
            self.edited = False
            then()

        self.backend.do(lambda controller: controller.admit(client, plan, tested_on, model), done)

    def _plan(self, code: str) -> Plan:
        audiogram, source, aid = self.editor.audiogram(), self.prescription.source, self.aid.aid
        fit, record = self.prescription.fit(audiogram), self.backend.view.record
        if record and (record.client, record.plan.source) == (code, source):
            return record.plan.revised(audiogram, fit.fitting, aid, fit.free_threshold)
        return Plan(audiogram, fit.fitting, source, aid=aid, free_threshold=fit.free_threshold)

    def _set_aid(self, aid: Aid | None) -> None:
        self.aid.set_aid(aid)
        self.prescription.set_aid(aid)

    def _aid_edited(self) -> None:
        self.edited = True
        self.prescription.set_aid(self.aid.aid)

    def _fill(
        self,
        client: Client | None,
        audiogram: Audiogram | None,
        tested_on: date | None = None,
        given: Plan | None = None,
    ) -> None:
        self.code.setText(client.code if client else "")
        self.name.setText(client.name if client else "")
        self._known.clear()
        self.model.clear()
        self._look_for_last_visit()
        self.editor.set_audiogram(audiogram, tested_on)
        self.prescription.clear()
        if given:
            self.prescription.set_given(given)
        self._set_aid(given.aid if given else Aid())
        self.prescription.set_audiogram(audiogram)  # Last, so that only one baseline is worked out.
        self.edited = self._shows_example = False

    def _look_for_last_visit(self) -> None:
        code = self.code.text().strip()

        def found(session_id: str | None) -> None:
            if code == self.code.text().strip():
                self._last_visit = session_id or ""
                self._show_ways_on()

        self._last_visit = ""
        self._show_ways_on()
        self.backend.do(lambda controller: controller.clinic.last_answered(code), found)

    @property
    def _has_thresholds(self) -> bool:
        return any(map(any, self.editor.grid.rows()))

    def _show_ways_on(self) -> None:
        is_returning = bool(self._last_visit) and not self._has_thresholds
        self.return_visit.setVisible(bool(self._last_visit))
        highlight(self.return_visit, is_returning)
        highlight(self.go_on, not is_returning)

    def _lead_on(self) -> None:
        if self._has_thresholds:
            self.go_on.setFocus()
        elif self._last_visit:
            self.return_visit.setFocus()
        else:
            self.editor.start_typing()

    def _caution(self, cautions: list[Caution]) -> None:
        remedies: dict[str | None, Remedy] = {
            "targets": ("Enter targets…", self.prescription.type_targets.click),
            "pf1": ("Use PF1", self.prescription.use_pf1),
            "discomfort": ("Enter UCLs", partial(self.editor.start_typing, "discomfort")),
            "right only": ("Aid the right only", partial(self.aid.choose_ears, ("right",))),
            "left only": ("Aid the left only", partial(self.aid.choose_ears, ("left",))),
            "less gain": ("Lower the baseline…", self.listen.emit),
        }
        # Unequal ears wait for the Compare step, where the search is chosen.
        here = (each for each in cautions if each.remedy != "ear by ear")
        self.cautions.say([(text, remedies.get(remedy)) for text, remedy in here])

    def _load_example(self, example: Example) -> None:
        if self.may_discard():
            self.backend.do(
                lambda controller: controller.admit_example(example), lambda _: self.forget()
            )

    def _import(self) -> None:
        if path := ask_file(self, "Import an audiogram", AUDIOGRAM_FILES):
            self.editor.import_file(path)

    def _ask_whose(self, found: Found) -> None:
        """An import must never join a stored client's record unasked."""
        code = self.code.text().strip()

        def ask(client: Client | None) -> None:
            if client is None or (self._shows_example and not self.edited):
                self._take(found, is_same_client=client is None)
                return
            dialog = WhoseAudiogramDialog(self, self.backend, client, found.label)
            dialog.chosen.connect(partial(self._take, found))
            dialog.open()

        self.backend.do(lambda controller: controller.clinic.client(code), ask)

    def _take(self, found: Found, is_same_client: bool) -> None:
        if is_same_client:
            self.editor.use(found)
            return
        self._fill(None, None)
        self.backend.do(lambda controller: controller.open(None), lambda _: self.editor.use(found))
        self.code.setFocus()

    def _edit(self) -> None:
        self.edited = True

    def _code_edited(self, text: str) -> None:
        if self._shows_example:  # A real client must not inherit its audiogram.
            self._is_typed_over = True
            self.editor.set_audiogram(None)
            self._audiogram_edited()
            self.backend.do(lambda controller: controller.open(None))
        self.edited, code = True, text.strip()
        if not self.name.isModified():
            self.name.clear()  # The name shown belongs to the code that was there.

        def found(client: Client | None) -> None:
            if code == self.code.text().strip():
                self._known.setText("This client is in your records." if client else "")
                if client and not self.name.isModified():
                    self.name.setText(client.name)

        self.backend.do(lambda controller: controller.clinic.client(code), found)
        self._look_for_last_visit()

    def _audiogram_edited(self) -> None:
        self.edited, audiogram = True, None
        if self._shows_example:  # Typed over, it has become a real client, who has a real aid.
            self._shows_example = False
            self._set_aid(self.aid.aid or Aid())
            self._known.clear()
        with suppress(InputError):
            audiogram = self.editor.audiogram()
        self.prescription.set_audiogram(audiogram, edited=True)
        self._show_ways_on()


def _caption(text: str, field: QWidget) -> QLabel:
    caption = label(text, "heading", wrap=False)
    caption.setBuddy(field)
    return caption
