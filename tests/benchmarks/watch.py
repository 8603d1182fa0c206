"""The time of one round of the watch on silent sources, over 1,000 groups."""

import tempfile
import time

from bot import intake, watch
from bot.app import App
from rules.messages import Incoming
from storage.arrivals import Source
from tests.support import FakeClock, local

GROUPS, A_DAY = 1000, 20


def main():
    with tempfile.TemporaryDirectory() as folder:
        app = App.open(f"sqlite:///{folder}/watch.db")
        app.settings.alerts, app.clock = [], FakeClock("2026-06-03 17:00")
        said = [
            intake.Arrival(Incoming(local(f"2026-06-0{day} 10:{minute:02}"), "周岚", "早", f"{day}-{minute}"))
            for day in (1, 2, 3)
            for minute in range(A_DAY)
        ]
        for number in range(GROUPS):
            intake.receive(app, f"g{number}", Source("full", "chat"), said)
        for name, now in (("all active", "03 17:00"), ("all newly silent", "04 18:00"), ("still silent", "04 18:15")):
            app.clock.set(f"2026-06-{now}")
            began = time.perf_counter()
            watch.watch(app, None)
            print(f"{name}: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main()
