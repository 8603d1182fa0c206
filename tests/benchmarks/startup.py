"""How long `guanjia --help` takes, against importing every dependency."""

import os
import re
import statistics
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.benchmarks.load import TUNING, forget_settings
from tests.support import GUANJIA, ROOT

REPEATS = 5


def dependencies():
    """The top-level modules of the packages that pyproject.toml names."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    wanted = {re.match(r"[\w-]+", line)[0].lower() for line in listed}
    return sorted(
        module
        for module, packages in packages_distributions().items()
        if module.isidentifier() and wanted & {package.lower().replace("_", "-") for package in packages}
    )


def seconds(command):
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main():
    forget_settings()
    modules = dependencies()
    commands = [
        [sys.executable, "-c", f"import {', '.join(modules)}"],
        [*GUANJIA, "--help"],
        [*GUANJIA, "minutes", min(TUNING.glob("*/chat.jsonl"))],
    ]
    rounds = [[seconds(command) for command in commands] for _ in range(REPEATS)]
    everything, helping, minutes = map(statistics.median, zip(*rounds, strict=True))
    print(f"Median processor time. Importing {len(modules)} modules: {everything:.2f} s")
    print(f"guanjia --help: {helping:.2f} s, ratio {helping / everything:.2f}")
    print(f"guanjia minutes FILE, from start to finish: {minutes:.2f} s, ratio {minutes / everything:.2f}")


if __name__ == "__main__":
    main()
