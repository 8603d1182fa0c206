"""A quote handed to the bot. It is kept as quoted at once, and becomes somebody's words once we know whose."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot import groups, intake
from bot.answers.request import Reply, Request
from bot.capture import receipt
from bot.commands.edits import Actor, EditError, Editor
from bot.minutes import briefing, wording
from bot.minutes.reader import HORIZON
from bot.runs import Run
from rules.extract import extract
from rules.ledger import Action, Due, Kind
from rules.members import Member, Roster
from rules.mention import without_mention
from rules.messages import Incoming, Message, Quote
from rules.told.quotes import Attribution, is_personal, needs_day, needs_speaker, read_attribution
from storage import hiding, members, messages, shared, told
from storage.arrivals import Source
from storage.tables.messages import Role

WAIT = timedelta(minutes=30)
"""How long our question stays open."""
AS_QUOTED = "按引用的原话记下了，没有新增或改动待办。"
ASK_BOTH = "引用里看不到是谁、哪天说的。@我补一句就行，比如“{name} 昨天说的”或“是我 今天说的”。"
ASK_WHO = "引用里看不到是谁说的。@我补一句就行，比如“{name}说的”或“是我”。"
ASK_WHEN = "引用里看不到是哪天说的，日期算不准。@我补一句就行，比如“昨天说的”或“今天”。"
QUESTION = "引用里看不到"
"""How each of our questions begins, by which it is known when a member quotes it."""


@dataclass(frozen=True)
class Open:
    """A quote, and what is known of it so far."""

    carrier: Message
    """The request that brought it."""
    speaker: str | None = None
    account: str | None = None
    """The speaker's platform id, which tells namesakes apart."""
    said: datetime | None = None

    @property
    def text(self) -> str:
        return self.carrier.quote.text if self.carrier.quote else ""


def record(run: Run, request: Request, carrier: Message, quote: Quote, given: Attribution, roster: Roster) -> Reply:
    """`given` is what the request itself says of the quote."""
    if known := _stored(run, carrier, quote, given):
        receipt.read(run, request, known.time)
        already = f"这条之前已经记过了（{known.sender} {wording.moment(known.time, request.now.date())}）"
        return receipt.receipt(run, request, known, noted=f"{already}。", opening=f"{already}：")
    quoted = Open(carrier, quote.sender, said=quote.time)
    if given.unknown or not (given.names_speaker or quote.sender):
        work = _is_work(run, carrier, quote.text)
        if given.unknown or not work:
            # Only a mere fact goes into the text, where a reader would take a promise for the quoter's own.
            _keep(run, carrier, "" if work else f"引用：{quote.text}")
            return receipt.says(AS_QUOTED)
    return _proceed(run, request, quoted, given, roster, asked=False)


def resume(run: Run, request: Request, message: Message, roster: Roster) -> Reply | None:
    """Take the request as the answer to our question, if one is open and it reads as an answer."""
    given = read_attribution(request.text, roster, request.asker, request.now)
    quoted = _waiting(run, message, others_too=given.names_speaker) if given else None
    if given is None or quoted is None:
        return None
    if given.unknown:
        _remember(run, quoted, answer=message.seq)
        return receipt.says("好的，那就只按引用的原话记下，不算作任何人的待办。")
    return _proceed(run, request, quoted, given, roster, asked=True)


def _proceed(run: Run, request: Request, quoted: Open, given: Attribution, roster: Roster, *, asked: bool) -> Reply:
    """The day is asked for once and then assumed. The speaker is never assumed."""
    quoted = _with(run, quoted, given)
    who = quoted.speaker is None and needs_speaker(quoted.text, roster)
    when = quoted.said is None and given.due is None and needs_day(quoted.text, request.now)
    if len(given.members) > 1:
        question = f"群里有不止一位{given.members[0].name}，我分不清是哪位。请说这句话的人@我说“是我”。"
    elif who or (when and not asked):
        example = next((member for member in roster if member.id != request.asker.id), request.asker)
        question = (ASK_BOTH if who and when else ASK_WHO if who else ASK_WHEN).format(name=example.name)
    else:
        return _attribute(run, request, quoted, given.due, assumed=when)
    _keep(run, quoted.carrier, "")
    _remember(run, quoted)
    return receipt.says(question)


def _with(run: Run, quoted: Open, given: Attribution) -> Open:
    quoted = replace(quoted, said=given.said or quoted.said)
    if len(given.members) != 1:
        return replace(quoted, speaker=given.stranger or quoted.speaker)
    with run.app.db.read() as session:
        accounts = members.all_ids(session, run.group).get(given.members[0].id)
    return replace(quoted, speaker=given.members[0].name, account=accounts[0] if accounts else None)


def _attribute(run: Run, request: Request, quoted: Open, due: Due | None, *, assumed: bool) -> Reply:
    """Store the quote as a message of its own. One that names its owner counts as passed on by the quoter."""
    app, group, carrier = run.app, run.group, quoted.carrier
    said = quoted.said or carrier.time
    words = quoted if quoted.speaker else _with(run, quoted, Attribution((Member(carrier.author, carrier.sender),)))
    text = without_mention(quoted.text, [app.settings.bot_name])
    incoming = Incoming(said, words.speaker or "", text, f"{carrier.id}-quoted", sender_id=words.account)
    source = Source("quoted", request.platform or intake.NATIVE.platform, request.partial)
    if request.message and request.message.seq != carrier.seq:
        _remember(run, quoted, answer=request.message.seq)
    with app.db.write() as session:
        locked = groups.ensure(app, session, group.id)
        hiding.set_role(session, group, carrier.seq, Role.REQUEST)
        (stored,) = intake.receive_in(app, session, locked, source, [intake.Arrival(incoming)])
        message = messages.by_seq(session, group, [stored.seq] if stored else []).get(stored.seq if stored else 0)
    if message is None:
        return receipt.says("这条之前已被撤回或设为不记录，我没有再记。")
    receipt.read(run, request, said)
    if due:
        _set_due(run, request, message, due)
    day = wording.day(said.date(), request.now.date())
    notes = [f"按{quoted.speaker or ''}{day}说的算" + ("，日期不对可以@我改期。" if assumed else "。")]
    dated = assumed or (quoted.said is not None and due is None)
    receipt.allow_undo(run, request, message)
    noted = receipt.noted(
        text, said, f"按引用的原话记下了（{quoted.speaker}说的），没有新增或改动待办。" if quoted.speaker else AS_QUOTED
    )
    return receipt.receipt(run, request, message, noted=noted, notes=notes if dated else ())


def _set_due(run: Run, request: Request, message: Message, due: Due) -> None:
    """Whoever hands a task in may give its deadline, though it is somebody else's."""
    made = [
        item
        for item in receipt.changed_by(run, message, request.now)
        if item.kind is Kind.TODO and message.seq in item.created.evidence
    ]
    actor = replace(Actor.of(request.asker), admin=True)
    evidence = [request.message.seq] if request.message else []
    for item in made:
        with suppress(EditError), run.app.db.write() as session:
            Editor(run.app, session, run.group, actor, request.now, evidence).edit(item.key, Action.DUE_MOVED, due=due)


def _keep(run: Run, carrier: Message, text: str) -> None:
    with run.app.db.write() as session:
        told.make_talk(session, run.group, carrier.seq, text)


def _is_work(run: Run, carrier: Message, text: str) -> bool:
    """Whether it matters who said the words, or when. The rules try them out, and nothing is written."""
    trial = replace(carrier, text=text, quote=None, reply_to=None, mentions=())
    with run.app.db.read() as session:
        brief = briefing.for_rules(session, run.group, [trial], carrier.time)
    return bool(extract(brief.reading).steps) or needs_day(text, carrier.time) or is_personal(text)


def _stored(run: Run, carrier: Message, quote: Quote, given: Attribution) -> Message | None:
    """The latest talk in the same words, unless the member says that they were somebody else's, or another day's."""
    with run.app.db.read() as session:
        name = run.app.settings.bot_name
        texts = [quote.text, f"@{name} {without_mention(quote.text, [name])}"]
        seqs = told.with_words(session, run.group, texts, carrier.time - HORIZON, carrier.time)
        found = messages.by_seq(session, run.group, seqs.keys() - {carrier.seq}).values()
    fitting = [
        message
        for message in found
        if message.id != f"{carrier.id}-quoted"
        and (not given.members or message.author in {member.id for member in given.members})
        and (given.stranger or quote.sender) in (None, message.sender)
        and (given.said is None or given.said.date() == message.time.date())
    ]
    return max(fitting, key=lambda message: message.time, default=None)


def _prefix(run: Run) -> str:
    return f"quoted:{run.group.id}/"


def _remember(run: Run, quoted: Open, answer: int | None = None) -> None:
    """An answered question is kept with its answer, which may be run again after a kill."""
    value = {
        "carrier": quoted.carrier.seq,
        "speaker": quoted.speaker,
        "account": quoted.account,
        "said": quoted.said.isoformat() if quoted.said else None,
        "answer": answer,
    }
    with run.app.db.write() as session:
        key = f"{_prefix(run)}{quoted.carrier.author}"
        shared.put(session, key, value, group_id=run.group.id, expires=run.app.clock() + timedelta(days=1))


def _waiting(run: Run, answer: Message, *, others_too: bool) -> Open | None:
    """The asker's own open question. Anybody may say whose words they were, so failing that, the group's latest."""
    with run.app.db.read() as session:
        values = {
            value["carrier"]: value
            for value in shared.under(session, _prefix(run)).values()
            if value["answer"] in (None, answer.seq)
        }
        carriers = messages.by_seq(session, run.group, values.keys() - {answer.seq}).values()
    fitting = [
        carrier
        for carrier in carriers
        if timedelta() <= answer.time - carrier.time <= WAIT and (others_too or carrier.author == answer.author)
    ]
    carrier = max(fitting, key=lambda carrier: (carrier.author == answer.author, carrier.time), default=None)
    if carrier is None:
        return None
    value = values[carrier.seq]
    said = datetime.fromisoformat(value["said"]) if value["said"] else None
    return Open(carrier, value["speaker"], value["account"], said)
