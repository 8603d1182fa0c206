"""Accuracy of the time rules on labelled sentences, and their speed beside JioNLP's where it is installed."""

import argparse
import json
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

from bot.evaluation.sentences import first_time, passes
from rules.times import find_times


def load(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines() if line.strip()]


def microseconds(parse: Callable, cases):
    """Mean processor time for a sentence, in the best of three rounds, so that loading is left out."""
    inputs = [(case["text"], datetime.fromisoformat(case["now"])) for case in cases]
    rounds = []
    for _ in range(3):
        started = time.process_time()
        for text, now in inputs:
            parse(text, now)
        rounds.append(time.process_time() - started)
    return min(rounds) / len(inputs) * 1e6


def jionlp_parser():
    with redirect_stdout(None):  # it prints a banner
        import jionlp

    def parse(text, now):
        try:
            return jionlp.ner.extract_time(text, time_base=now)
        except Exception:  # a miss, which still took its time
            return []

    return parse


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="JSON lines with text, now and accept")
    parser.add_argument("--misses", action="store_true", help="list the sentences that fail")
    arguments = parser.parse_args()
    for path in arguments.files:
        cases = load(path)
        misses = [case for case in cases if not passes(case)]
        right, ours = len(cases) - len(misses), microseconds(find_times, cases)
        line = f"{path}: {right}/{len(cases)} = {right / len(cases):.1%}, {ours:.0f} µs a sentence"
        if find_spec("jionlp"):
            line += f", {microseconds(jionlp_parser(), cases) / ours:.1f} times JioNLP's speed"
        print(line)
        for case in misses if arguments.misses else ():
            print(" ", case["text"], case["now"], first_time(case), "wanted", case["accept"][:3])


if __name__ == "__main__":
    main()
