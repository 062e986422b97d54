"""The fields for the method and its limits. Only those that the method uses are shown."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QRadioButton

from pairfit.audibility.floor import MAX_SII_DROP
from pairfit.errors import InputError
from pairfit.records.plan import Plan
from pairfit.search.methods import METHODS, MethodName, SpaceName
from pairfit.search.plan import GAIN_REACH_RANGE_DB, PAIRS_RANGE, ROUNDS_RANGE, SearchPlan
from pairfit.sound.bands import BAND_NAMES
from pairfit.sound.fitting import Fitting
from pairfit.tables.cells import parse_number
from pairfit.units import EARS
from pairfit_app.backend import Backend
from pairfit_app.controls.basics import (
    button,
    card,
    column,
    form,
    holder,
    label,
    named,
    number,
    row,
    show_exactly,
)
from pairfit_app.controls.pickers import TABLE_FILES, ask_file
from pairfit_app.dialogs.candidates import CandidatesDialog
from pairfit_app.protocols.fields import Fields

LIST: tuple[MethodName, SpaceName] = ("adaptive", "list")
AS_PUBLISHED = "MLIRL (Akbarzadeh et al. 2022), which calls a round a trajectory."


class SearchFields(Fields):
    method_chosen = Signal(object)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._plan: Plan | None = None
        self._candidates: dict[str, Fitting] = {}
        self.methods = {key: QRadioButton(method.title) for key, method in METHODS.items()}
        self.methods[SearchPlan.method, SearchPlan.space].setChecked(True)
        for option in self.methods.values():
            option.clicked.connect(self._choose_method)
        self.load_list = button("Load a &list…", self._load_list)
        self._about, self._aid = label("", "muted"), label("", "muted")

        self.rounds = number("Rounds", *ROUNDS_RANGE, SearchPlan.trajectories)
        self.pairs = number("Pairs between breaks", *PAIRS_RANGE, SearchPlan.pairs_per_trajectory)
        self.scales = named(QLineEdit(), "Multiples of the baseline's compression ratio")
        self.gain_change = number(
            "Largest change in the gain for average speech",
            *GAIN_REACH_RANGE_DB,
            SearchPlan.max_gain_change_db,
            "dB",
        )
        self.gain_change.setPrefix("± ")
        self.max_ratio = number("Highest compression ratio", 0.9, 40, 0.9, decimals=1)
        self.locks = [QCheckBox(name.removesuffix(" kHz")) for name in BAND_NAMES]
        for lock, name in zip(self.locks, BAND_NAMES, strict=True):
            lock.setAccessibleName(f"Leave {name} alone")
        self.earlier = QCheckBox("Start from this client's &earlier results")
        self.ear_by_ear = QCheckBox("&One ear at a time (twice the pairs)")
        self.less_audible = QCheckBox("Allow less audibilit&y")
        self.less_audible.setToolTip(
            f"Also try settings whose SII is more than {MAX_SII_DROP:g} below the baseline's."
        )
        self._form = form(
            {
                "&Rounds": self.rounds,
                "Pairs between brea&ks": self.pairs,
                "&Multiply each ratio by": self.scales,
                "Vary the average &gain by": self.gain_change,
                "&Highest ratio": self.max_ratio,
                "Leave alone (kHz)": holder(row(*self.locks)),
            }
        )
        *others, listed = self.methods.values()
        method = card("Method", *others, row(listed, None, self.load_list), self._about, None)
        options = self.earlier, self.ear_by_ear, self.less_audible
        self.lay_out(column(method, card("Limits", self._aid, self._form, *options), None))

    @property
    def uses_earlier(self) -> bool:
        return _is_on(self.earlier)

    def show_plan(self, plan: Plan) -> None:
        self._plan, search, protocol = plan, plan.search, plan.protocol
        self._candidates = search.named_candidates
        self.setEnabled(not (protocol and protocol.locked))
        self.methods[search.method, search.space].setChecked(True)
        self.earlier.setChecked(protocol is None or protocol.condition.use_earlier)
        self.ear_by_ear.setChecked(plan.ear_by_ear)
        self.less_audible.setChecked(plan.allow_less_audible)
        self.less_audible.setVisible(plan.aid is not None)
        self._aid.setText(f"Aid: {search.aid or 'no limits'}.")
        self.max_ratio.setSpecialValueText("The aid's own" if search.aid else "No limit")
        self.rounds.setValue(search.trajectories)
        self.pairs.setValue(search.pairs_per_trajectory)
        self.scales.setText(" or ".join(f"{scale:.15g}" for scale in search.scales))
        show_exactly(self.gain_change, search.max_gain_change_db)
        show_exactly(self.max_ratio, search.max_ratio or 0, 1)
        for band, lock in enumerate(self.locks):
            lock.setChecked(band in search.locked_bands)
        self._show_method()

    def applied_to(self, plan: Plan) -> Plan:
        method, space = self._key
        candidates = self._candidates if self._key == LIST else {}
        if self._key == LIST and not candidates:
            raise InputError("Load the list of settings to compare.")
        search = replace(
            plan.search,
            method=method,
            space=space,
            candidates=tuple(candidates.values()),
            candidate_names=tuple(candidates),
            complaint=plan.search.complaint if space == "wide" else None,
            scales=self._typed_scales() if space == "paper" else plan.search.scales,
            max_gain_change_db=self.gain_change.value(),
            max_ratio=self.max_ratio.value() if self.max_ratio.value() >= 1 else None,
            locked_bands=tuple(band for band, lock in enumerate(self.locks) if lock.isChecked()),
            trajectories=round(self.rounds.value()),
            pairs_per_trajectory=round(self.pairs.value()),
        )
        return replace(
            plan,
            search=search,
            allow_less_audible=self.less_audible.isChecked(),
            ear_by_ear=_is_on(self.ear_by_ear),
        )

    @property
    def _key(self) -> tuple[MethodName, SpaceName]:
        return next(key for key, option in self.methods.items() if option.isChecked())

    def _typed_scales(self) -> tuple[float, ...]:
        text = self.scales.text().replace(", ", " ").replace(";", " ").replace("or", " ")
        scales = [parse_number(word) for word in text.split()]
        if None in scales or len(scales) < 2:
            raise InputError("Type two or more numbers to multiply each ratio by, such as: 1 or 4")
        return tuple(scale for scale in scales if scale is not None)

    def _choose_method(self) -> None:
        self._show_method()
        self.method_chosen.emit(METHODS[self._key])

    def _show_method(self) -> None:
        plan, method = self._plan, METHODS[self._key]
        assert plan
        about = "It stops when it knows enough." if method.is_adaptive else AS_PUBLISHED
        self._about.setText(f"{about} Evidence: {method.evidence}.")
        loaded = f" ({len(self._candidates)} loaded)" if self._candidates else ""
        self.methods[LIST].setText(METHODS[LIST].title + loaded)
        self._form.setRowVisible(self.rounds, not method.is_adaptive)
        self._form.setRowVisible(self.scales, not method.varies_gain)
        self._form.setRowVisible(self.gain_change, method.varies_gain and self._key != LIST)
        self.earlier.setVisible(method.is_adaptive and not plan.follows)
        is_offered = (method.is_adaptive or plan.ear_by_ear) and self._key != LIST
        self.ear_by_ear.setVisible(is_offered and plan.aided_ears == EARS)

    def _load_list(self) -> None:
        path = ask_file(self, "A table of settings", TABLE_FILES)
        if path and self._plan:
            dialog = CandidatesDialog(self, self._backend, path, self._plan.prescribed)
            dialog.accepted.connect(lambda: self._use_list(dialog.candidates))
            dialog.open()

    def _use_list(self, candidates: dict[str, Fitting]) -> None:
        self._candidates = candidates
        self.methods[LIST].click()
        self.edited.emit()


def _is_on(box: QCheckBox) -> bool:
    """Ticked, and not hidden as of no use to the method. Folding the fields away hides none."""
    return box.isChecked() and not box.isHidden()
