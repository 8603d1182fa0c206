"""The entry point that the answering path calls."""

from bot.answers.request import Reply, Request
from bot.capture import pastes, quotes, receipt
from bot.runs import Run
from rules.commands import Verb, parse
from rules.extract.talk import without_media
from rules.members import Roster
from rules.messages import Message, Quote
from rules.own import is_own_post
from rules.script import plain
from rules.told.quotes import Attribution, read_attribution
from rules.told.statements import asks, is_statement
from storage import members, told


def handle(run: Run, request: Request) -> Reply | None:
    """None if the request wants an answer, or is no message of the group's."""
    message = request.message
    if message is None or request.attachment:
        return None
    roster = _roster(run)
    resumed = None if run.group.paused else quotes.resume(run, request, message, roster)
    return resumed or _statement(run, request, message, roster)


def handle_material(run: Run, request: Request) -> Reply | None:
    """Take a paste, or a quote that comes with no more than who said it and when. Neither holds a command."""
    message = request.message
    if message is None or request.attachment:
        return None
    quote = _members_words(message.quote) if message.reply_to is None else None
    remark = _remark(request.text) if quote else request.text
    pasted = quote.text if quote and not remark else request.text
    if pastes.is_paste(pasted):
        return receipt.says(receipt.PAUSED) if run.group.paused else pastes.store(run, request, pasted)
    if quote is None or asks(quote.text):
        return None
    roster = _roster(run)
    given = read_attribution(remark, roster, request.asker, request.now) if remark else Attribution()
    if given is None or (given.unknown and "说的" not in plain(remark)):  # 不用了 is about the quoted matter
        return None
    if run.group.paused:
        return receipt.says(receipt.PAUSED)
    return quotes.record(run, request, message, quote, given, roster)


def _roster(run: Run) -> Roster:
    with run.app.db.read() as session:
        return members.roster(session, run.group)


def _members_words(quote: Quote | None) -> Quote | None:
    """The quote, unless it is of our own words, or of a picture."""
    if quote is None or is_own_post(quote.text) or quote.text.startswith((quotes.QUESTION, *receipt.OPENINGS)):
        return None
    return quote if without_media(quote.text).strip() or "//" in quote.text else None


def _remark(text: str) -> str:
    """What comes with a quote, beyond 记一下."""
    return next((command.value for command in parse(text) if command.verb is Verb.NOTE), text)


def _statement(run: Run, request: Request, message: Message, roster: Roster) -> Reply | None:
    config = run.group.config
    keywords = (plain(word) for words in config.routes.values() for word in words)
    if any(word in plain(request.text) for word in keywords):
        return None
    if not is_statement(request.text, roster, config.glossary, request.now):
        return None
    if run.group.paused:
        return receipt.says(receipt.PAUSED)
    with run.app.db.write() as session:
        told.make_talk(session, run.group, message.seq, request.text)
    receipt.read(run, request)
    receipt.allow_undo(run, request, message)
    return receipt.receipt(run, request, message, noted=receipt.noted(request.text, request.now))
