"""A controller on one thread, with a device and a worker that the test controls."""

from collections import deque
from concurrent.futures import Future
from dataclasses import replace

from pairfit.hearing.examples import EXAMPLE_SOURCE, FIRST_EXAMPLE
from pairfit.playback.device import Device
from pairfit.playback.messages import Connected, Heard, Lost, Playlist, Sounding, Stop
from pairfit.records.record import Plan
from pairfit.records.store import Store
from pairfit.search.plan import SearchPlan
from pairfit.session.controller import Controller
from pairfit.session.procedure import Session
from pairfit.session.simulation import SimulatedClient

AIDS = Device("aids", "Test")
PLAN = Plan(FIRST_EXAMPLE.audiogram, FIRST_EXAMPLE.prescribed, EXAMPLE_SOURCE)


def plan(**search):
    return replace(PLAN, search=SearchPlan(**search))


def answer_pairs(session, count, seed=1):
    person = SimulatedClient(session.record.plan, seed)
    for _ in range(count):
        question = session.next_question()
        session.answer(question, person.respond(question))


def learned_session(store=None, client="C1"):
    """A session whose listener likes the least gain."""
    session = Session.start(store or Store(), client, plan(trajectories=2), seed=0)
    while not session.is_done():
        question = session.next_question()
        first, second = (fitting.gain_table(80).sum() for fitting in question.fittings)
        session.answer(question, "first" if first < second else "second")
    session.learn()
    return session


class FakePlayer:
    def __init__(self, device, report, volume=None):
        self.report = report
        self.playing = None
        self.played = []
        self.closed = False
        report(Connected(16000, volume_percent=volume))

    def send(self, command):
        if isinstance(command, Playlist):
            self.playing = command
            self.played.append(command)
        elif isinstance(command, Stop):
            self.playing = None

    def close(self):
        self.closed = True

    def sound(self, index):
        self.report(Sounding(self.playing.number, index))

    def sentence(self):
        """A whole one of a loop plays, and the next begins."""
        self.sound(0)
        self.sound(1 % len(self.playing.sounds))

    def finish(self, dropout=False):
        for index in range(len(self.playing.sounds)):
            self.sound(index)
        self.report(Heard(self.playing.number, dropout))
        self.playing = None

    def lose(self):
        self.playing = None
        self.report(Lost("The device disconnected."))


class HeldWorker:
    """Runs a job only when told to."""

    def __init__(self):
        self.jobs = deque()

    def submit(self, job, *arguments):
        self.jobs.append((future := Future(), job, arguments))
        return future

    def run(self):
        future, job, arguments = self.jobs.popleft()
        future.set_result(job(*arguments))


class Rig:
    def __init__(self, store=None):
        self.store = store or Store()
        self.queue = deque()
        self.worker = HeldWorker()
        self.volume = None
        self.player = None
        self.controller = Controller(self.store, self._connect, self.worker, self.queue.append)
        self.now = 1.0
        self.controller.connection.clock = lambda: self.now

    def _connect(self, device, report):
        self.player = FakePlayer(device, report, self.volume)
        return self.player

    def settle(self):
        while self.queue:
            self.queue.popleft()()
        self.controller.catch_up()
        return self.controller.view()

    @property
    def state(self):
        return self.settle().presentation

    def open(self, session_plan=PLAN):
        self.controller.open(Session.start(self.store, "C1", session_plan, seed=0))
        return self

    def connect(self):
        self.controller.connect(AIDS)
        self.settle()
        return self

    def check_sides(self):
        self.controller.level_check.play()
        self.player.sound(0)
        while sides := self.settle().connection.sides:
            self.controller.level_check.heard_in(sides[0])
            self.player.sound(0)
        return self

    def check_level(self):
        self.check_sides()
        while not (state := self.settle().connection).can_confirm and not state.checked:
            self.controller.level_check.play(1)
            self.player.sentence()
        self.controller.confirm_level()
        return self

    def press(self, after_s=2):
        """Too loud, this long after the last thing that happened."""
        self.settle()
        self.now += after_s
        self.controller.too_loud()
        return self.settle()

    def ready(self, session_plan=PLAN):
        return self.open(session_plan).connect().check_level()

    def skip_the_opening(self):
        """As the clinician's Start now does."""
        if (state := self.state).phase == "instructions":
            self.controller.presenter.begin(state.check)

    def answer(self, response="first"):
        self.skip_the_opening()
        self.player.finish()
        self.controller.presenter.answer(self.state.ticket, response)
