"""Finding the labelled contracts and handbooks in a folder, and putting their scores with the others."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

from bot.errors import UserError
from bot.evaluation import documents
from bot.evaluation.labels import ContractCase, HandbookCase, checked, load_json
from bot.evaluation.results import Result, cost
from bot.evaluation.setups import Setup
from bot.runs import watching

_LABELS = {"contracts": documents.CONTRACT_LABELS, "handbook": documents.HANDBOOK_LABELS}


def find(folder: Path, parts: Collection[str]) -> dict[str, Callable[[Setup], Result]]:
    """By name, a scorer for each such folder up to two levels down. Their labels have been checked."""
    found: dict[str, Callable[[Setup], Result]] = {}
    for part, name in _LABELS.items():
        for path in sorted(path for depth in range(3) if part in parts for path in folder.glob("*/" * depth + name)):
            _check(part, path)
            source = path.parent.relative_to(folder).as_posix() if path.parent != folder else part
            found[source] = partial(_score, part, path.parent)
    return found


def _check(part: str, path: Path) -> None:
    labels = load_json(path)
    if part == "contracts" and isinstance(labels, dict):
        for name, case in labels.items():
            checked(ContractCase, case, f"{path}, {name}")
    elif part == "handbook" and isinstance(labels, list):
        for number, case in enumerate(labels, 1):
            checked(HandbookCase, case, f"{path}, question {number}")
    else:
        raise UserError(f"{path} must be a JSON {'object' if part == 'contracts' else 'list'}")


def _score(part: str, folder: Path, setup: Setup) -> Result:
    scorer = documents.score_contracts if part == "contracts" else documents.score_handbook
    began = time.monotonic()
    with watching() as runs:
        tally = scorer(folder, setup.settings, setup.model_settings)
    failures = tuple(
        replace(failure, kind=f"{part}: {failure.kind.removeprefix(f'{part}, ')}") for failure in tally.failures
    )
    fallbacks = tuple(
        f"{part}: the rules stood in: {' '.join(run.warnings)}"
        for run in runs
        if run.calls and (run.calls[-1].error or any(warning.startswith("The rules ") for warning in run.warnings))
    )
    return Result(tally.shares, failures, fallbacks) + cost(part, runs, time.monotonic() - began)
