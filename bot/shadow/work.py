"""Shadow runs have a lane and a thread to themselves, so that no live job waits behind one."""

import logging
from datetime import timedelta
from threading import Event

from bot import groups
from bot.app import App
from bot.errors import UserError
from bot.guards.settings import limits
from bot.guards.slots import Priority, renewing, usable
from bot.model import ModelError
from bot.runs import SHADOW, Run
from bot.service.jobs import Job
from bot.shadow.comparison import compare
from bot.shadow.order import Order
from bot.shadow.settings import candidate
from prompts import minutes as minutes_prompt
from prompts import templates
from prompts.replies import UnusableReply
from storage import jobs

POLL_SECONDS = 2.0
MAX_ATTEMPTS = 2
STALE = timedelta(days=1)
log = logging.getLogger(__name__)


def check(app: App) -> None:
    """Refuse limits that make no sense, and a candidate that could never run."""
    limits(app)
    if not candidate(app).named:
        return
    if app.model is None:
        raise UserError("A shadow run repeats the live model's reading, so it needs GUANJIA_MODEL as well")
    if not usable(app, Priority.SHADOW):
        raise UserError("A shadow run needs GUANJIA_MODEL_CALLS of 3 or more, to leave room for minutes and answers")
    _template(app)


def work(app: App, stopping: Event) -> None:
    while not stopping.is_set():
        if not run_next(app):
            stopping.wait(POLL_SECONDS)


def run_next(app: App) -> bool:
    """False if none waits. A failure is recorded and not tried again: nobody depends on the result."""
    with app.db.read() as session:
        if not jobs.any_ready(session, SHADOW, app.clock()):
            return False
    with app.db.write() as session:
        job = jobs.claim(session, SHADOW, app.clock())
    if job is None:
        return False
    try:
        if candidate(app).named and job.attempts <= MAX_ATTEMPTS and app.clock() - job.created < STALE:
            with renewing(app, lambda session: jobs.extend(session, [job.holder or ""], app.clock())):
                _shadow(app, job)
    except Exception:
        log.exception("Shadow job %s failed", job.id)
    with app.db.write() as session:
        jobs.finish(session, job, app.clock())
    return True


def _shadow(app: App, job: Job) -> None:
    order, group = Order.model_validate(job.payload), groups.load(app, job.group_id or "")
    with app.db.read() as session:
        restored = order.restore(session, group)
    if restored is None:
        return
    reading, live = restored
    template = _template(app)
    model = candidate(app).shadow_model or app.model_settings.model
    run = Run(app, group, SHADOW, {"live_run": order.live_run, "candidate": f"{model}, prompt {template.version}"})
    prompt = minutes_prompt.build(reading, template)
    try:
        findings = run.ask(template, prompt, prompt.read, model=model)
    except (ModelError, UnusableReply) as error:
        run.warnings.append(f"The candidate gave no reading: {error}")
        run.save("failed", "")
        return
    comparison = compare(reading, live, findings.steps)
    run.request |= comparison.counts
    run.warnings += findings.warnings
    topics = [f"  topic: {topic.title} · {topic.summary}" for topic in findings.topics]
    run.save("model", group.mask("\n".join([comparison.text, *topics]).strip("\n")))


def _template(app: App) -> templates.Template:
    folder = candidate(app).shadow_prompt_folder
    if folder and not (folder / "minutes.txt").is_file():
        raise UserError(f"GUANJIA_SHADOW_PROMPT_FOLDER is {folder}, which holds no minutes.txt")
    return templates.load("minutes", folder) if folder else app.template("minutes")
