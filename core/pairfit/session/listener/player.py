"""Play a question to the listener, with its cues if they need them."""

from collections.abc import Sequence

from pairfit.loudness.rule import Rule
from pairfit.playback.messages import GAP_S, Sound
from pairfit.records.plan import Plan
from pairfit.records.trials import Question
from pairfit.session.device.connection import Connection
from pairfit.session.device.heard import Playing, Purpose
from pairfit.session.listener.cues import Cue, Cues
from pairfit.session.procedure import Session
from pairfit.session.sounds import question_sounds
from pairfit.sound.scene import LEAD_IN_S

ANNOUNCEMENTS: tuple[Cue, Cue] = ("first", "second")


class QuestionPlayer:
    def __init__(self, session: Session, connection: Connection) -> None:
        self.has_cues = False
        self.order: tuple[int | None, ...] = ()
        """For each sound of the playlist, its place in the question, or `None` for a cue."""
        self._session = session
        self._connection = connection
        self._made: tuple[tuple[Plan, Rule], Cues] | None = None

    @property
    def is_playing_a_question(self) -> bool:
        return any(index is not None for index in self.order)

    def cues(self) -> Cues:
        basis = self._session.record.plan, self._connection.rule()
        if self._made is None or self._made[0] != basis:
            self._made = basis, Cues.of(*basis)
        return self._made[1]

    def play(
        self, question: Question, indices: Sequence[int], start_at: float, confirms: bool = False
    ) -> None:
        """Some of its sounds. `confirms` puts the cue of a taken answer in place of the pause."""
        record, rule = self._session.record, self._connection.rule()
        sounds = question_sounds(question, rule.sample_rate)
        parts: list[tuple[int | None, Sound]] = []
        if self.has_cues and confirms:
            parts.append((None, self.cues().sound("taken", LEAD_IN_S, record.plan.pause_s - GAP_S)))
            start_at = 0.0
        for index in indices:
            if self.has_cues:
                lead_in_s = 0.0 if parts else LEAD_IN_S
                parts.append((None, self.cues().sound(ANNOUNCEMENTS[index], lead_in_s)))
            parts.append((index, sounds[index]))
        self.order, played = zip(*parts, strict=True)
        binds_result = record.kind_of(question.check).compares and not question.practice
        cues = frozenset(at for at, index in enumerate(self.order) if index is None)
        level_db_spl = question.stimulus.level_db_spl
        playing = Playing(played, "question", level_db_spl, rule, binds_result, cues)
        self._connection.play(playing, start_at=start_at)

    def cue(self, *cues: Cue, lead_in_s: float = LEAD_IN_S) -> None:
        if self.has_cues:
            self._play_cues(cues, lead_in_s, "question")

    def demonstrate(self, cue: Cue) -> None:
        self._connection.require_checked()
        self._play_cues([cue], LEAD_IN_S, "cue")

    def _play_cues(self, cues: Sequence[Cue], lead_in_s: float, purpose: Purpose) -> None:
        made, places = self.cues(), range(len(cues))
        sounds = tuple(made.sound(cues[at], 0.0 if at else lead_in_s) for at in places)
        self.order = (None,) * len(cues)
        rule, level_db_spl = self._connection.rule(), float(made.levels_db_spl.max())
        self._connection.play(Playing(sounds, purpose, level_db_spl, rule, cues=frozenset(places)))
