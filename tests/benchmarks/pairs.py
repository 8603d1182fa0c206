"""Precision and recall of the duplicate rule on labelled pairs, and how clustering time grows with the messages."""

import argparse
import time
from datetime import datetime, timedelta

from rules.duplicates import clusters, same
from rules.messages import Message
from tests.benchmarks.times import load


def clustering_seconds(count):
    """On messages that all share one template, each of them posted twice."""
    start = datetime(2026, 6, 1, 9)
    messages = [
        Message(n, str(n), start + timedelta(seconds=n), 1, "值班员", f"工单{n // 2}已处理完毕，请相关同事查收确认")
        for n in range(count)
    ]
    started = time.process_time()
    clusters(messages)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="JSON lines with a, b and same")
    pairs = load(parser.parse_args().file)
    merged = [pair for pair in pairs if same(pair["a"], pair["b"])]
    right, wanted = sum(bool(pair["same"]) for pair in merged), sum(bool(pair["same"]) for pair in pairs)
    print(f"precision {right / max(len(merged), 1):.3f} ({right}/{len(merged)}), recall {right / max(wanted, 1):.3f}")
    clustering_seconds(100)  # loads the tables
    # Equal work at each size, so that a busy machine weighs on both alike.
    small, large = sum(clustering_seconds(5_000) for _ in range(10)) / 10, clustering_seconds(50_000)
    print(f"clustering: 5,000 messages in {small:.2f} s, 50,000 in {large:.2f} s ({large / small:.1f} times as long)")


if __name__ == "__main__":
    main()
