"""Damage a store in every page, and count the sessions that come back. Then time the upkeep."""

import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pairfit.records.safekeeping import backups
from pairfit.records.safekeeping.remains import CUT_SHORT, is_sound
from pairfit.records.safekeeping.transfer import back_up, recover, restore
from pairfit.records.store import Store
from tests.benchmarks.harness import table
from tests.records.damage import damages, fill, sessions_on_pages, touched
from tests.records.sessions import checked

SESSIONS, PAIRS = 10, 25
HELP = ("No backup", "An automatic backup", "The user's own backup, restored")


def come_back(folder, help_at_hand):
    path, own = folder / "records.sqlite", folder / "own"
    records = fill(path, SESSIONS, clients=5, pairs=PAIRS)
    data, on_pages, count = path.read_bytes(), sessions_on_pages(path), Counter()
    with Store(path) as store:
        back_up(store, own)
    if help_at_hand == HELP[1]:
        backups.check_and_back_up(path)
    for _, damaged in damages(data):
        path.write_bytes(damaged)
        count.update(damages=1, found=not is_sound(path))
        recover(path)
        with Store(path) as store:
            if help_at_hand == HELP[2]:
                restore(store, own)
            back = {each.id: store.load(each.id) for each in store.sessions()}
        hit = touched(data, damaged, on_pages) if help_at_hand == HELP[0] else ()
        for record in records:
            found, is_due = back.get(record.id), record.id not in hit
            count.update(due=is_due, whole=is_due and found == record)
            if found and found != record:
                count.update(["short" if found.notes == CUT_SHORT else "wrong"])
    shares = (f"{count[a]} of {count[b]}" for a, b in (("found", "damages"), ("whole", "due")))
    return [help_at_hand, *shares, count["short"], count["wrong"]]


def upkeep(folder, sessions):
    path = folder / "records.sqlite"
    with Store() as store:
        for number in range(sessions):
            record = checked(whole=False)
            store.save(replace(record, id=f"{number:032x}", client=f"C{number // 2}"))
        store.copy_to(path)

    def delete():
        with Store(path) as store:
            store.delete_client("C1")

    row = [sessions, f"{path.stat().st_size / 1e6:.0f}"]
    for work in (lambda: backups.check_and_back_up(path), delete, lambda: recover(path)):
        start = time.process_time()
        work()
        row.append(f"{time.process_time() - start:.2f}")
    return row


def in_new_folder(work, argument):
    with tempfile.TemporaryDirectory() as folder:
        return work(Path(folder), argument)


def main():
    header = ["With", "Damage found", "Due, and back whole", "Cut short, and marked", "Wrong"]
    table("Recovery", header, [in_new_folder(come_back, each) for each in HELP])
    header = ["Sessions", "MB", "Check and back up", "Delete a client", "Recover"]
    table("CPU seconds", header, [in_new_folder(upkeep, count) for count in (200, 2000)])


if __name__ == "__main__":
    main()
