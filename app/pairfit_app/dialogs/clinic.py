"""What the report and the handout name: the clinic, the clinician and one fitting's details."""

from PySide6.QtWidgets import QLineEdit, QWidget

from pairfit.errors import InputError
from pairfit.records import settings
from pairfit.records.report.letterhead import MAX_LINE_LENGTH, NO_CLINIC, Letterhead
from pairfit.records.report.particulars import Particulars, audiogram_date, offered
from pairfit.session.controller import Controller
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import DATE_HINT, button, form, label, row, text_field
from pairfit_app.controls.panel import Dialog


class _ClinicForm(Dialog):
    def __init__(self, parent: QWidget, backend: Backend, title: str) -> None:
        super().__init__(parent, backend, title)
        self.clinic, self.address = _line("Clinic"), _line("Address")
        self.contact, self.clinician = _line("Phone or email"), _line("Clinician")
        self._rows = {
            "&Clinic": self.clinic,
            "&Address": self.address,
            "&Phone or email": self.contact,
            "C&linician": self.clinician,
        }
        self.save = button("&Save", self._save, "primary")
        self.save.setDefault(True)
        self._buttons = row(None, button("Cancel", self.reject), self.save)
        self.setMinimumWidth(540)
        self.do(lambda controller: controller.clinic.recall(settings.CLINIC), self._show_clinic)

    def _show_clinic(self, clinic: Letterhead | None) -> None:
        clinic = clinic or NO_CLINIC
        self.clinic.setText(clinic.name)
        self.address.setText(clinic.address)
        self.contact.setText(clinic.contact)

    def _letterhead(self) -> Letterhead:
        return Letterhead(self.clinic.text(), self.address.text(), self.contact.text())

    def _save(self) -> None:
        raise NotImplementedError


class ClinicDialog(_ClinicForm):
    """For the fittings to come."""

    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Clinic and clinician")
        about = "Reports and handouts name these. A fitting that has begun keeps its own clinician."
        self.lay_out(label(about), form(self._rows), buttons=self._buttons)
        self.do(
            lambda controller: controller.clinic.recall(settings.CLINICIAN) or "",
            self.clinician.setText,
        )

    def _save(self) -> None:
        clinic, clinician = self._letterhead(), self.clinician.text().strip()

        def save(controller: Controller) -> None:
            controller.clinic.remember(settings.CLINIC, clinic)
            controller.clinic.remember(settings.CLINICIAN, clinician)
            if controller.record and not controller.record.trials:
                controller.session.update(clinician=clinician)

        self.do(save, lambda _: self.accept())


class ReportDetailsDialog(_ClinicForm):
    """For the open session."""

    def __init__(self, parent: QWidget, backend: Backend) -> None:
        super().__init__(parent, backend, "Details for the report")
        self.aid_model = _line("Aid", "Make and model")
        self.tested_on = _line("Audiogram's date", DATE_HINT)
        about = (
            "The clinic and the clinician are remembered for next time. "
            "The report shows anything left empty as “Not recorded”."
        )
        rows = self._rows | {"A&id": self.aid_model, "Audiogram's &date": self.tested_on}
        self.lay_out(label(about), form(rows), buttons=self._buttons)
        self.do(
            lambda controller: offered(controller.session.store, controller.session.record),
            self._show_particulars,
        )

    def _show_particulars(self, particulars: Particulars) -> None:
        self.clinician.setText(particulars["clinician"])
        self.aid_model.setText(particulars["aid_model"])
        self.tested_on.setText(str(particulars["tested_on"] or ""))
        wanted = (self.clinic, self.clinician, self.aid_model, self.tested_on)
        next((line for line in wanted if not line.text()), self.clinician).setFocus()

    def _save(self) -> None:
        try:
            tested_on = audiogram_date(self.tested_on.text())
        except InputError as error:
            self.complain(str(error))
            return
        clinic, clinician = self._letterhead(), self.clinician.text().strip()
        new = Particulars(clinician=clinician, aid_model=self.aid_model.text(), tested_on=tested_on)

        def save(controller: Controller) -> None:
            controller.clinic.remember(settings.CLINIC, clinic)
            controller.session.set_particulars(new)

        self.do(save, lambda _: self.accept())


def _line(name: str, hint: str = "") -> QLineEdit:
    return text_field(name, MAX_LINE_LENGTH, hint)
