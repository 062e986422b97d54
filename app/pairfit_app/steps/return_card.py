"""What a return visit's search will do. It takes the place of the choice of protocol."""

from PySide6.QtWidgets import QWidget

from pairfit.records.checks.preference import PreferenceRun
from pairfit.records.plan import Plan
from pairfit.session.planning.duration import trial_s
from pairfit.session.return_visit import COMPLAINTS
from pairfit.wording import capitalised, uncapitalised
from pairfit_app.controls.basics import card, column, label, row
from pairfit_app.controls.transport import minutes
from pairfit_app.protocols.facts import Facts


class ReturnCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.time = label("", "title", wrap=False), label("", "title", wrap=False)
        self.facts = Facts("Length", "Tries", "Plays")
        self.setLayout(column(card("", row(self.title, None, self.time), self.facts)))

    def show_plan(self, plan: Plan, has_cues: bool) -> None:
        """Another method or sound may have been chosen among the details."""
        search = plan.search
        complaint = COMPLAINTS[search.complaint] if search.complaint else None
        pairs = sum(each.expected_pairs for each in plan.searches)
        about = f": {uncapitalised(complaint.title)}" if complaint else ""
        self.title.setText(f"Return visit{about}")
        self.time.setText(capitalised(minutes(pairs * trial_s(PreferenceRun, has_cues))))
        sound = "The sound chosen among the details"
        if complaint and plan.scene == complaint.scene:
            sound = f"{complaint.sound}, to bring the complaint out"
        self.facts.say(
            f"{'Typically ' * search.kind.is_adaptive}{pairs} pairs",
            complaint.change if complaint else search.kind.adjusts,
            f"{sound}. The result is for the program “{plan.program}”",
        )
