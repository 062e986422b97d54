"""Present a session's questions to the listener, one after another."""

import time
from dataclasses import dataclass, replace
from typing import Any, Literal

from pairfit.errors import InputError, PairfitError
from pairfit.outcomes.digits import TRIPLET
from pairfit.playback.messages import Event, Heard, Lost, Sounding
from pairfit.records.trials import Criterion, Question
from pairfit.session.device.connection import Connection
from pairfit.session.listener.cues import Cue
from pairfit.session.listener.player import QuestionPlayer
from pairfit.session.listener.practice import practice_pair
from pairfit.session.planning.headroom import within_limits
from pairfit.session.procedure import Session

Phase = Literal["ready", "instructions", "practised", "asking", "paused", "break", "finished"]

MAX_DROPOUTS = 3
FLATTENED = (
    "Since Too loud was pressed, these settings play so softly that they sound alike. Measure "
    "discomfort, or give the baseline less gain."
)
FAINT_CUES = "The cues may be too faint for this client. Ask whether they are heard."


@dataclass(frozen=True)
class Presentation:
    phase: Phase = "ready"
    check: int | None = None
    question: Question | None = None
    ticket: int = 0
    """An answer must quote it, so that a late or repeated one cannot count for the next."""
    sounding: int | None = None
    begun: bool = False
    """Whether any of the question has reached the ears."""
    heard: bool = False
    """Only then is an answer taken."""
    early: bool = False
    """Whether the listener has pressed before that."""
    taken: str = ""
    """The last answer, until the next question's first sound is over."""
    typed: str = ""
    offers_practice: bool = False
    dropouts: int = 0
    replays: int = 0
    notice: str = ""

    @property
    def is_waiting(self) -> bool:
        """For the listener to go on."""
        return self.phase in {"instructions", "practised", "break"}

    @property
    def is_running(self) -> bool:
        """Whether the next move is the listener's."""
        return self.is_waiting or self.phase == "asking"

    @property
    def is_practice_pair(self) -> bool:
        return bool(self.question and self.question.practice and self.check is None)


class Presenter:
    def __init__(self, session: Session, connection: Connection) -> None:
        self.session = session
        self.state = Presentation()
        self.player = QuestionPlayer(session, connection)
        self._connection = connection
        self._going_on = False
        self._explained: set[tuple[int | None, Criterion]] = set()
        self._waiting_since = 0.0

    @property
    def waited_s(self) -> float:
        """Since the question was first heard, or since the rest began."""
        return self._connection.clock() - self._waiting_since

    def start(self, check: int | None = None) -> None:
        """As `begin`, but a task that is new to the listener opens with its instructions."""
        if (check, self.session.record.plan.question) in self._explained:
            self.begin(check)
            return
        self._prepare(check)
        is_first = check is None and not self.session.record.trials_of(None)
        self._rest("instructions", offers_practice=is_first)
        self.player.cue("break")

    def begin(self, check: int | None = None) -> None:
        """Start or resume the search or a check. A finished search goes on to its next break."""
        self._prepare(check)
        self._explained.add((check, self.session.record.plan.question))
        self._going_on = check is None and self.session.is_done()
        self._ask()

    def practise(self) -> None:
        self._ask(practice=True)

    def go_on(self) -> None:
        """The listener has read the instructions, is ready, or has rested."""
        if self.state.phase == "instructions" and self.state.offers_practice:
            self.practise()
        elif self.state.is_waiting:
            self.begin(self.state.check)

    def answer(self, ticket: int, response: str, *, spoken: bool = False) -> None:
        state, session, answered_at = self.state, self.session, time.monotonic()
        if not self._takes_a_press(ticket):
            return
        if state.is_practice_pair:
            self._rest_after(response, "practised", "break")
            return
        self._store(response, spoken)
        at_break = state.check is None and session.search.at_break
        self._going_on &= not at_break
        self._change(dropouts=0, replays=0, notice="")
        if session.is_done(state.check) and not self._going_on:
            self._rest_after(response, "finished", "finished")
        elif at_break:
            self._rest_after(response, "break", "break")
        else:
            self._ask(answered_at, taken=response)

    def set_typed(self, ticket: int, digits: str) -> None:
        if self._takes_a_press(ticket):
            self._change(typed=digits[:TRIPLET])

    def enter_typed(self, ticket: int) -> None:
        if not self._takes_a_press(ticket):
            return
        if len(self.state.typed) == TRIPLET:
            self.answer(ticket, self.state.typed)
        elif self.player.has_cues:  # The listener cannot see what is missing, so they start over.
            self._change(typed="")
            self.player.cue("answer now")

    def replay(self, ticket: int, index: int | None = None) -> None:
        """One sound of a pair, or both. A word or a triplet heard twice would be another test."""
        question = self.state.question
        if question and not question.target and self._takes_a_press(ticket):
            self.player.play(question, (0, 1) if index is None else (index,), 0.0)
            self._change(replays=self.state.replays + 1)

    def demonstrate(self, cue: Cue) -> None:
        self.pause()
        self.player.demonstrate(cue)

    def pause(self, notice: str = "") -> None:
        if self.state.is_running:
            self._rest("paused", notice=notice)

    def undo(self, check: int | None = None) -> None:
        self.session.undo(check)
        self._change(replays=0)
        if self.state.phase == "asking" and self.state.check == check:
            self._ask()
        else:
            self._rest("paused", check=check)

    def interrupt(self, notice: str) -> None:
        self._rest("paused" if self.state.phase != "finished" else "finished", notice=notice)

    def handle(self, event: Event) -> None:
        state = self.state
        if isinstance(event, Lost):
            self.pause(f"{event.reason} Connect again and check the level; the pair will repeat.")
        elif state.question is None or not self.player.is_playing_a_question:
            return
        elif isinstance(event, Sounding):
            index = None if event.index is None else self.player.order[event.index]
            taken = "" if state.begun else state.taken
            self._change(sounding=index, begun=state.begun or index is not None, taken=taken)
        elif isinstance(event, Heard) and not event.dropout:
            if not state.heard:
                self._waiting_since = self._connection.clock()
            self._change(sounding=None, heard=True, early=False, taken="")
            self.player.cue("answer now", lead_in_s=0.0)
        elif isinstance(event, Heard) and state.dropouts + 1 >= MAX_DROPOUTS:
            self.pause("The sound keeps breaking up. Close other programs, or move closer.")
        elif isinstance(event, Heard):
            notice = "The sound broke up, so it is playing again."
            self._change(dropouts=state.dropouts + 1, notice=notice)
            self._ask(practice=state.is_practice_pair)

    def _prepare(self, check: int | None) -> None:
        session, calibration = self.session, self._connection.require_checked()
        session.calibration, session.sample_rate = calibration, self._connection.rule().sample_rate
        session.replan(within_limits(session.record.plan, calibration))
        are_faint = self.player.has_cues and self.player.cues().are_faint
        self._change(check=check, dropouts=0, replays=0, notice=FAINT_CUES if are_faint else "")

    def _takes_a_press(self, ticket: int) -> bool:
        """If it is too early, the listener is told so, unless it only repeats their last."""
        state = self.state
        if state.question is None or ticket != state.ticket:
            return False
        if not state.heard and (state.begun or not state.taken):
            self._change(early=True)
        return state.heard

    def _store(self, response: str, spoken: bool) -> None:
        state, session = self.state, self.session
        assert state.question
        try:
            session.answer(
                state.question,
                response,
                self._connection.calibration(),
                state.dropouts,
                response_s=round(self.waited_s, 2),
                replays=state.replays,
                spoken=spoken or session.record.kind_of(state.check).answered_by == "speaking",
            )
        except InputError:
            raise
        except PairfitError:
            self.pause()
            raise

    def _ask(self, since: float | None = None, *, practice: bool = False, taken: str = "") -> None:
        plan = self.session.record.plan
        start_at = (since or time.monotonic()) + plan.pause_s
        # Paused first, so that a question that cannot be made leaves the session paused.
        self._rest("paused")
        if practice:
            question = practice_pair(plan, self._connection.rule())
        else:
            question = self.session.next_question(self.state.check)
        self.player.play(question, range(len(question.fittings)), start_at, confirms=bool(taken))
        self._change(phase="asking", question=question, taken=taken)
        if self.session.record.too_loud and question.sounds_alike:
            self._change(notice=FLATTENED)

    def _rest_after(self, response: str, phase: Phase, cue: Cue) -> None:
        self._rest(phase, taken=response)
        self.player.cue("taken", cue)

    def _rest(self, phase: Phase, **changes: Any) -> None:
        self._connection.silence()
        self._waiting_since, old = self._connection.clock(), self.state
        self.state = Presentation(phase, old.check, ticket=old.ticket + 1, notice=old.notice)
        self._change(dropouts=old.dropouts, replays=old.replays, **changes)

    def _change(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
