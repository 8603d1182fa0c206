"""Taking in what is said to the bot, by callback or by long connection."""

from datetime import UTC, datetime

from bot import feedback, groups, intake
from bot.answers.request import PrivateRequest
from bot.app import App
from bot.channels.wecom import directory, mentions, pairing, streams
from bot.channels.wecom.directory import Person
from bot.channels.wecom.origin import Origin
from bot.channels.wecom.payloads import Feedback, Payload
from bot.channels.wecom.sources import ARCHIVE, BOT, PLATFORM, PUSH, group_of_chat
from bot.delivery.destination import Destination
from bot.delivery.senders import DeliveryError
from bot.groups import Group
from bot.service.jobs import ANSWERS, Job
from rules.members import Roster
from rules.messages import Incoming
from storage import chats, jobs, members
from storage.database import Session

RECEIVE_JOB = "wecom-receive"
_LOOK_UP_ATTEMPTS = 3
_VERDICTS: dict[int, feedback.Verdict] = {1: "right", 2: "wrong", 3: "withdrawn"}
_REASONS = {1: "与问题无关", 2: "内容不完整", 3: "内容有错误", 4: "数据分析错误"}


def welcome(app: App) -> dict[str, object]:
    name = app.settings.bot_name
    text = (
        f"你好，我是{name}。\n"
        "把我加进工作群，@我就能记待办、查进度、整理纪要；在这里发“我的待办”，可以查你自己的事。\n"
        "群里@我的消息会保存，单聊不保存。"
    )
    return {"msgtype": "text", "text": {"content": text}}


def take(app: App, payload: Payload, origin: Origin) -> None:
    """Commit a message or a rating. Anything else needs nothing done."""
    if payload.is_message:
        _receive(app, payload, origin)
    elif payload.event and payload.event.feedback_event:
        _rate(app, payload.user, payload.event.feedback_event)


def _receive(app: App, payload: Payload, origin: Origin) -> None:
    """A newcomer's message waits in a job, as asking WeCom who they are would hold up the acknowledgement."""
    person = directory.known(app, [payload.user]).get(payload.user)
    if person or not directory.available(app):
        _store(app, payload, origin, person or Person(payload.user))
        return
    held = {"message": payload.model_dump(by_alias=True, exclude_none=True), "origin": vars(origin)}
    queue = f"{RECEIVE_JOB}:{payload.user}"
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob(f"{queue}:{payload.msgid}", RECEIVE_JOB, ANSWERS, held, queue=queue), app.clock())
    app.bells[ANSWERS].set()


def receive_newcomer(app: App, job: Job) -> None:
    payload = Payload.model_validate(job.payload["message"])
    try:
        directory.look_up(app, [payload.user])
    except DeliveryError as error:
        if not (error.permanent or error.retry_after) and job.attempts < _LOOK_UP_ATTEMPTS:
            raise
    _store(app, payload, Origin(**job.payload["origin"]), directory.person(app, payload.user))


def _store(app: App, payload: Payload, origin: Origin, person: Person) -> None:
    reply = [origin.destination]
    if origin.chat is None:
        request = PrivateRequest(str(payload.msgid), PLATFORM, person.id, payload.words, reply, payload.attachment)
        intake.receive_private(app, request)
        return
    time, said = datetime.fromtimestamp(origin.time, UTC), payload.words
    if code := pairing.code_in(said):
        pairing.from_bot(app, code, origin, str(payload.msgid))
        return
    with app.db.write() as session:
        group = group_of_chat(app, session, origin.chat)
        _set_home(app, session, group, Destination(kind=PUSH, target=origin.chat) if origin.via == "socket" else None)
        text = _worded(app, session, group, said, time)
        message = Incoming(time, person.name or person.id, text, payload.msgid, person.id, quote=payload.quoted)
        extras = {"attachment": payload.attachment} if payload.attachment else {}
        intake.receive_in(app, session, group, BOT, [intake.Arrival(message, request=True, reply=reply, extras=extras)])


def _worded(app: App, session: Session, group: Group, said: str, time: datetime) -> str:
    name = app.settings.bot_name
    if mentions.by_name(said, name):
        return mentions.addressed(said, name, Roster(()))
    text = mentions.addressed(said, name, members.roster(session, group))
    # Had the archive brought it first, it could not know that this name is the bot's.
    chats.reword_as_request(session, group, ARCHIVE, time, said, text)
    return text


def _set_home(app: App, session: Session, group: Group, home: Destination | None) -> None:
    """Only the long connection can post unprompted, so a bot that has been switched to callbacks gives its place up."""
    if group.home != home and (group.home is None or group.home.kind == PUSH):
        groups.set_home(app, session, group, home)


def _rate(app: App, user: str, given: Feedback) -> None:
    """Keep a thumbs-up or thumbs-down with the run that made the answer."""
    if given.type not in _VERDICTS:
        return
    person = directory.person(app, user)
    reasons = [_REASONS[reason] for reason in given.inaccurate_reason_list if reason in _REASONS]
    with app.db.write() as session:
        feedback.record(
            app,
            session,
            streams.request_id(app, session, given.id) or given.id,
            _VERDICTS[given.type],
            via="platform",
            by=person.id,
            comment="；".join(filter(None, (*reasons, given.content))),
        )
