"""`GET /metrics`, for Prometheus. No label names a group or a member."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fastapi import APIRouter, Depends, Response
from prometheus_client import ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from bot import health
from bot.app import App
from bot.delivery.outbox import UNKNOWN_OUTCOME
from bot.operations import tally
from bot.service.jobs import ANSWERS, DIGESTS, SENDS
from bot.service.web import CurrentApp, require_token
from storage import jobs, vitals
from storage.tables.work import State

Samples = Mapping[tuple[str, ...], float]
_COUNTED = {
    tally.JOBS: ("Attempts at jobs by this process.", ("kind", "outcome")),
    tally.RUNS: ("Minutes, answers and reminders that this process made.", ("kind", "mode")),
    tally.MODEL_CALLS: ("Model calls by this process.", ("outcome",)),
    tally.MODEL_SECONDS: ("The time that those calls took.", ()),
    tally.MODEL_TOKENS: ("The tokens of those calls, as the provider reported them.", ("part",)),
}

router = APIRouter(dependencies=[Depends(require_token)], tags=["operations"])


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(app: CurrentApp) -> Response:
    """Receiving, jobs, model calls and channel health, in Prometheus's text format."""
    return Response(generate_latest(_Scrape(app)), media_type="text/plain; version=0.0.4")


@dataclass(frozen=True)
class _Scrape:
    app: App

    def collect(self) -> Iterator[Metric]:
        for part in (_receiving, _jobs, _channels, _counted):
            yield from part(self.app)
        yield from ProcessCollector(registry=None).collect()


def _receiving(app: App) -> Iterator[Metric]:
    with app.db.read() as session:
        newest = vitals.newest_message(session)
    yield CounterMetricFamily("guanjia_messages", "Messages ever stored, by all processes.", newest[0] if newest else 0)
    if newest:
        yield _gauge("last_message_timestamp_seconds", "The newest stored message's time.", {(): newest[1].timestamp()})


def _jobs(app: App) -> Iterator[Metric]:
    now = app.clock()
    with app.db.read() as session:
        backlog, due = jobs.backlog(session), vitals.due_jobs(session, now)
        unknown = vitals.set_aside_for(session, UNKNOWN_OUTCOME)
    lanes = sorted({ANSWERS, DIGESTS, SENDS, *(lane for lane, _ in backlog)})

    def by_lane(name: str, meaning: str, value: Callable[[str], float]) -> Metric:
        return _gauge(name, meaning, {(lane,): value(lane) for lane in lanes}, ["lane"])

    def waited(lane: str) -> float:
        return (now - due[lane][1]).total_seconds() if lane in due else 0

    yield by_lane("jobs_due", "Jobs that wait though their time has come.", lambda lane: due.get(lane, (0, now))[0])
    yield by_lane("oldest_due_job_seconds", "How long the oldest of them has been due.", waited)
    yield by_lane("jobs_running", "Jobs in progress.", lambda lane: backlog.get((lane, State.RUNNING), 0))
    yield by_lane("jobs_set_aside", "Jobs that await a retry.", lambda lane: backlog.get((lane, State.FAILED), 0))
    yield _gauge("sends_unknown", "Posts set aside because a process died while sending them.", {(): unknown})


def _channels(app: App) -> Iterator[Metric]:
    statuses = health.statuses(app)
    working: Samples = {(status.name,): status.problem is None for status in statuses}
    worked: Samples = {(status.name,): status.last_ok.timestamp() for status in statuses if status.last_ok}
    yield _gauge("channel_up", "1 if the channel worked when it was last used.", working, ["channel"])
    yield _gauge("channel_last_ok_timestamp_seconds", "When it last worked.", worked, ["channel"])


def _counted(app: App) -> Iterator[Metric]:
    for name, (meaning, labels) in _COUNTED.items():
        family = CounterMetricFamily(f"guanjia_{name}", meaning, labels=labels)
        for values, count in sorted(app.once(tally.Tally).of(name).items()):
            family.add_metric(values, count)
        yield family


def _gauge(name: str, meaning: str, samples: Samples, labels: Sequence[str] = ()) -> Metric:
    family = GaugeMetricFamily(f"guanjia_{name}", meaning, labels=labels)
    for values, value in samples.items():
        family.add_metric(values, value)
    return family
