"""What this process has done since it started: a line in the log, and a count for the metrics."""

import logging
import threading
from collections import defaultdict

from bot.app import App

JOBS, MODEL_CALLS, MODEL_SECONDS, MODEL_TOKENS, RUNS = "jobs", "model_calls", "model_seconds", "model_tokens", "runs"
log = logging.getLogger(__name__)


class Tally:
    def __init__(self, _: App) -> None:
        self._counts: dict[tuple[str, ...], float] = defaultdict(float)
        self._lock = threading.Lock()

    def add(self, name: str, *labels: str, amount: float = 1) -> None:
        with self._lock:
            self._counts[name, *labels] += amount

    def of(self, name: str) -> dict[tuple[str, ...], float]:
        """By their labels."""
        with self._lock:
            return {key[1:]: count for key, count in self._counts.items() if key[0] == name}


def job_ended(app: App, kind: str, outcome: str, attempt: int, seconds: float, cause: str | None) -> None:
    app.once(Tally).add(JOBS, kind, outcome)
    level = {"done": logging.INFO, "postponed": logging.DEBUG, "retrying": logging.WARNING}.get(outcome, logging.ERROR)
    fields = {"outcome": outcome, "attempt": attempt, "seconds": round(seconds, 3), "cause": cause}
    log.log(level, "Job ended", extra={"fields": fields})


def model_called(app: App, outcome: str, seconds: float, prompt_tokens: int, completion_tokens: int) -> None:
    tally = app.once(Tally)
    tally.add(MODEL_CALLS, outcome)
    tally.add(MODEL_SECONDS, amount=seconds)
    tally.add(MODEL_TOKENS, "prompt", amount=prompt_tokens)
    tally.add(MODEL_TOKENS, "completion", amount=completion_tokens)
    fields = {"outcome": outcome, "seconds": seconds, "tokens": prompt_tokens + completion_tokens}
    log.log(logging.INFO if outcome == "ok" else logging.WARNING, "Model called", extra={"fields": fields})


def run_ended(app: App, kind: str, mode: str, **figures: object) -> None:
    app.once(Tally).add(RUNS, kind, mode)
    log.info("Run ended", extra={"fields": {"run_kind": kind, "mode": mode} | figures})
