"""How import, duplicate folding and rule extraction grow for ten times the messages, and the memory of an import."""

import argparse
import gc
import json
import os
import statistics
import subprocess
import tempfile
import time
from datetime import date
from itertools import islice
from pathlib import Path

from rules.duplicates import clusters
from rules.extract import extract
from rules.members import Member, Roster
from rules.messages import Message
from rules.reading import Reading
from tests.benchmarks.load import PEOPLE, forget_settings, talk
from tests.support import GUANJIA

FIRST_DAY = date(2022, 1, 3)
ROSTER = Roster(Member(number, name) for number, name in enumerate(PEOPLE, 1))
REPEATS = 3
LAYOUTS = {
    "jsonl": lambda m: json.dumps(
        {"id": m.id, "time": m.time.isoformat(), "sender": m.sender, "text": m.text}, ensure_ascii=False
    ),
    "txt": lambda m: f"{m.sender} {m.time:%Y-%m-%d %H:%M:%S}\n{m.text}\n",
}


def imported(layout, size):
    """The processor seconds and the peak megabytes of a real `guanjia import`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"chat.{layout}")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(LAYOUTS[layout](message) + "\n" for message in islice(talk(FIRST_DAY), size))
        env = os.environ | {"GUANJIA_DATABASE_URL": f"sqlite:///{folder}/benchmark.db"}
        command = [*GUANJIA, "import", path, "--group", "g"]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
            said = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, said
    assert str(size) in said.replace(",", ""), said
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def importing(size):
    for layout in LAYOUTS:
        start, _ = imported(layout, 10)
        (small, little), (large, much) = imported(layout, size // 10), imported(layout, size)
        print(
            f"import of {size:,} messages as {layout}, less {start:.1f} s of starting: {large - start:.1f} s against "
            f"{small - start:.1f} s, ratio {(large - start) / (small - start):.1f}; {much:.0f} MB against {little:.0f}"
        )


def seconds(work, messages):
    gc.collect()
    began = time.process_time()
    work(messages)
    return time.process_time() - began


def growth(name, work, size):
    """The same messages in one call and in ten, so that both sides meet the same texts and the same caches."""
    messages = [
        Message(seq, said.id, said.time, PEOPLE.index(said.sender) + 1, said.sender, said.text)
        for seq, said in enumerate(islice(talk(FIRST_DAY), size), 1)
    ]
    tenths = [messages[start : start + size // 10] for start in range(0, size, size // 10)]
    work(tenths[0])
    pairs = [
        (seconds(work, messages), statistics.mean(seconds(work, tenth) for tenth in tenths)) for _ in range(REPEATS)
    ]
    large, small = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name} of {size:,} messages: {large:.2f} s against {small:.2f} s, ratio {large / small:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imported", type=int, default=200_000, metavar="N", help="0 leaves it out")
    parser.add_argument("--folded", type=int, default=50_000, metavar="N")
    parser.add_argument("--extracted", type=int, default=5_000, metavar="N", help="the service reads 5,000 at a time")
    arguments = parser.parse_args()
    forget_settings()
    print("Processor time, against a tenth of the messages")
    if arguments.imported:
        importing(arguments.imported)
    if arguments.folded:
        growth("duplicate folding", lambda messages: clusters(messages, PEOPLE), arguments.folded)
    if arguments.extracted:
        growth("rule extraction", lambda messages: extract(Reading(ROSTER, messages)), arguments.extracted)


if __name__ == "__main__":
    main()
