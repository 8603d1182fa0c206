"""`guanjia doctor`: each part is checked by itself, so that one fault does not hide the next."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.resources import files
from typing import TypeVar

from bot import groups
from bot.app import App
from bot.delivery.senders import DeliveryError
from bot.errors import UserError
from bot.model import ModelError, ModelSettings
from bot.service.features import Check, features
from bot.settings import BaseConfig, Settings
from bot.setup.destinations import check_destinations
from bot.setup.findings import Finding, did_you_mean
from bot.setup.settings import check_settings
from prompts.templates import TemplateError
from storage import jobs
from storage.database import IN_MEMORY, Database, UnavailableError
from storage.tables.work import State

C = TypeVar("C", bound=BaseConfig)
MODEL_SECONDS = 30
JOBS_SHOWN = 3


def examine(*, send_test: bool) -> Iterator[Finding]:
    """What cannot be loaded is replaced by its default, and a database that cannot be used by an empty one."""
    yield from check_settings()
    settings, model_settings = _loaded(Settings), _loaded(ModelSettings)
    database, finding = _database(settings)
    yield finding
    app = App(
        settings or Settings.model_construct(),
        model_settings or ModelSettings.model_construct(),
        database or Database.open(IN_MEMORY),
    )
    try:
        if model_settings:
            yield from _guarded("Model", partial(_model, app))
        yield from _guarded("Prompts", partial(_prompts, app))
        if database:
            yield from _guarded("Groups", partial(_groups, app, send_test=send_test))
            yield from _guarded("Jobs", partial(_jobs, app))
        if settings:
            yield from _guarded("Alerts", partial(_alerts, app, send_test=send_test))
        yield from _features(app)
    finally:
        app.db.close()


def _loaded(settings: type[C]) -> C | None:
    try:
        return settings.load()
    except UserError:
        return None


def _guarded(subject: str, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """An unexpected error is named by its type alone, since its text may hold an address with a key."""
    try:
        yield from check()
    except (UserError, UnavailableError, DeliveryError) as error:
        yield Finding("FAIL", subject, f"Not checked: {error}")
    except Exception as error:
        yield Finding("FAIL", subject, f"The check stopped with {type(error).__name__}. Please report this as a bug.")


def _database(settings: Settings | None) -> tuple[Database | None, Finding]:
    if settings is None:
        return None, Finding("warn", "Database", "Not checked, nor are groups and jobs, until the settings are right.")
    try:
        database = Database.open(settings.database_url.get_secret_value())
        with database.write():
            pass
    except UnavailableError as error:
        advice = "Check GUANJIA_DATABASE_URL, and that the server runs or the file can be written."
        return None, Finding(
            "FAIL", "Database", f"{str(error).rstrip('.')}. {advice} Groups and jobs were not checked."
        )
    url = database.url
    place = f"PostgreSQL {url.host or 'localhost'}/{url.database}" if database.postgres else f"SQLite {url.database}"
    return database, Finding("ok", "Database", place)


def _model(app: App) -> Iterator[Finding]:
    settings = app.model_settings
    if app.model is None:
        if settings.openai_api_key or settings.answer_model:
            yield Finding("warn", "Model", "No model is named, so only the rules work. Set GUANJIA_MODEL to use one.")
        else:
            yield Finding("ok", "Model", "none is named: the rules do the work, and no chat text leaves this machine")
        return
    for name in dict.fromkeys(filter(None, (settings.model, settings.answer_model))):
        try:
            timeout = min(MODEL_SECONDS, settings.model_timeout)
            done = app.model.complete('Reply with the JSON {"ok": true}.', "ping", model=name, timeout=timeout)
        except ModelError as error:
            yield Finding("FAIL", "Model", f"{name}: {error}")
        else:
            yield Finding("ok", "Model", f"{name} answered in {done.seconds:.1f} s")


def _prompts(app: App) -> Iterator[Finding]:
    built_in = sorted(file.name for file in files("prompts").iterdir() if file.name.endswith(".txt"))
    versions, faults = [], []
    for name in (file.removesuffix(".txt") for file in built_in):
        try:
            versions.append(f"{name} {app.template(name).version}")
        except TemplateError as error:
            faults.append(f"{error} Correct it, or unset GUANJIA_PROMPT_FOLDER.")
    yield from (Finding("FAIL", "Prompts", fault) for fault in dict.fromkeys(faults))
    if not faults:
        yield Finding("ok", "Prompts", ", ".join(versions))
    folder = app.settings.prompt_folder
    for file in sorted(folder.glob("*.txt")) if folder else ():
        if file.name not in built_in:
            advice = did_you_mean(file.name, built_in, f"The prompts are {', '.join(built_in)}.")
            yield Finding("warn", "Prompts", f"{file} replaces no prompt. {advice}")


def _groups(app: App, *, send_test: bool) -> Iterator[Finding]:
    everyone, sound = groups.every(app), 0
    for group in everyone:
        subject, config = f"Group {group.id}", group.config
        places = [*group.destinations, *config.every_destination]
        mend = f"Correct it with `guanjia groups set {group.id} FILE`."
        found = list(check_destinations(app, subject, places, mend, send_test=send_test))
        if config.schedule.enabled and not group.destinations:
            detail = f"It has no destination, so it gets no minutes. Add one with `guanjia groups set {group.id} FILE`."
            found.append(Finding("warn", subject, detail))
        sound += all(finding.level == "ok" for finding in found)
        yield from found
    if not everyone:
        yield Finding("ok", "Groups", "none yet: @-mention the bot in one, or run `guanjia groups set ID group.toml`")
    elif sound:
        yield Finding("ok", "Groups", f"{sound} of {len(everyone)} in order")


def _alerts(app: App, *, send_test: bool) -> Iterator[Finding]:
    mend = "Correct alerts in the settings."
    found = list(check_destinations(app, "Alerts", app.settings.alerts, mend, send_test=send_test))
    yield from found
    if not app.settings.alerts:
        if any(not group.config.alerts for group in groups.every(app)):
            detail = "Trouble shows only in the log and the console. Set alerts in guanjia.toml to be told of it."
            yield Finding("warn", "Alerts", detail)
    elif not found:
        yield Finding("ok", "Alerts", f"sent to {', '.join(place.label for place in app.settings.alerts)}")


def _jobs(app: App) -> Iterator[Finding]:
    with app.db.read() as session:
        count = sum(number for (_, state), number in jobs.backlog(session).items() if state == State.FAILED)
        newest = jobs.listed(session, State.FAILED, limit=JOBS_SHOWN)
    for job in newest:
        cause = (job.error or "").rstrip(".")
        advice = f"Mend the cause, then run `guanjia jobs retry {job.id}`."
        yield Finding("FAIL", "Jobs", f"Job {job.id} ({job.kind}) was set aside: {cause}. {advice}")
    if count > len(newest):
        yield Finding("FAIL", "Jobs", f"{count - len(newest)} more were set aside. `guanjia jobs list` shows them.")
    if not count:
        yield Finding("ok", "Jobs", "none is set aside")


def _features(app: App) -> Iterator[Finding]:
    connected = False
    for feature in features():
        for check in feature.checks:
            for finding in _guarded(check.__module__, partial(_feature, app, check)):
                connected = connected or bool(feature.senders)
                yield finding
    if not connected:
        detail = "none is set up, so messages come only by import and the API. guanjia.toml has each platform's lines"
        yield Finding("ok", "Channels", detail)


def _feature(app: App, check: Callable[[App], Iterable[Check]]) -> Iterator[Finding]:
    return (Finding("ok" if found.ok else "FAIL", found.subject, found.detail) for found in check(app))
