"""Answers worded by the model in one call, and checked against the messages that they cite."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import accumulate

from bot.answers import by_rules, wording
from bot.answers.by_rules import Written
from bot.answers.conversation import Turn
from bot.answers.evidence import Evidence
from bot.answers.request import Request
from bot.answers.settings import settings
from bot.answers.wording import Writer
from bot.app import App
from bot.delivery.post import Line, Post
from bot.documents import lookup
from bot.documents.lookup import Consulted
from bot.minutes.briefing import readable
from bot.runs import Run
from prompts import answer as answer_prompt
from prompts.answer import AnswerPrompt, Material, Said
from prompts.budget import estimate_tokens
from prompts.passages import Shown
from prompts.replies import UnusableReply
from prompts.templates import Template
from rules.checks import unsupported
from rules.fusion import fused
from rules.ledger import Item, Kind, Status
from rules.messages import Message, in_order
from rules.query import choice
from rules.query.actions import claimed_action
from rules.query.excerpt import excerpt
from rules.query.reading_list import reading_list
from rules.routing import Route, wants_draft

PROMPT_TOKENS = 2100
WIDE_PROMPT_TOKENS = 3700
"""For when the search found nothing convincing: the asker may be using other words than the group did."""
CONVINCING = 0.7
MESSAGE_CHARS = 400
LINE_TOKENS = 8
MAX_ITEMS = 6
MAX_SOURCES = 3
SOURCE_CHARS = 50
LONGEST_SHORT_ANSWER = 320
NOT_FROM_THE_CHAT = "（这不是来自群聊记录，请自行核实）"


@dataclass(frozen=True)
class Asked:
    written: Written
    stored: tuple[str, Said]


def write(
    run: Run,
    request: Request,
    writer: Writer,
    evidence: Evidence,
    documents: Consulted,
    route: Route,
    turns: tuple[Turn | None, Turn | None],
) -> Asked:
    """`turns` are the asker's last one, and the one that this request goes on from.

    Raises ModelError, or UnusableReply for an answer that fails its checks.
    """
    last, before = turns
    app, items = run.app, _items(evidence)
    passages = documents.for_prompt(min(lookup.PROMPT_TOKENS, app.model_settings.input_budget // 2))
    template, model = _template(app, passages), app.model_settings.answer_model or app.model_settings.model
    quote = request.message and readable(run.group, request.message).quote
    material = Material(
        request=run.group.mask(request.text),
        route=route,
        asker=request.asker,
        today=request.now.date(),
        roster=evidence.roster,
        glossary=run.group.config.glossary,
        messages=[],
        ledger=[_item_line(writer, item) for item in items],
        earlier=list(dict.fromkeys(filter(None, [before.subject, before.text]))) if before else [],
        quoted=quote.text if quote and not _withheld(quote.text, evidence) else "",
        passages=passages,
    )
    material, prompt = _filled(run, template, material, evidence, items)
    parts = (model, prompt.system, prompt.user, evidence.ledger_version, max(evidence.pool.messages, default=0))
    digest = sha256(repr(parts).encode()).hexdigest()
    if last and last.stored and last.stored[0] == digest:
        said = last.stored[1]
    else:
        said = run.ask(template, prompt, prompt.read, model=model, timeout=settings(app).answer_timeout, retry=False)
    if not said.found:
        asked = choice.nothing(evidence.alone).unanswered if evidence.following is None else None
        post = by_rules.not_found(writer, evidence, choice.Choice(unanswered=asked))
        return Asked(Written(post, "not_found"), (digest, said))
    shown = {message.seq: message for message in material.messages}
    cited = [shown[seq] for seq in said.cited if seq in shown]
    used = [item for item in items if not set(said.cited).isdisjoint(item.evidence) or f"#{item.number}" in said.text]
    _check(said, material, cited, [_item_line(writer, item) for item in used], request)
    post = _post_with_documents(writer, said, cited, documents) if said.excerpts else _post(writer, said, cited, route)
    return Asked(Written(post, "ok", [item for item in used if item.kind is Kind.TODO]), (digest, said))


def _template(app: App, passages: Shown) -> Template:
    """The instructions on documents are paid for only where there are passages to read."""
    main = app.template("answer")
    if not passages.passages:
        return main
    more = app.template("passages")
    return replace(main, version=f"{main.version}/{more.version}", text=f"{main.text}\n{more.text}")


def _withheld(text: str, evidence: Evidence) -> bool:
    """Whether a quotation repeats a message that the provider has refused."""
    refused = (evidence.pool.messages[seq].text for seq in evidence.refused if seq in evidence.pool.messages)
    return any(text[:20] in whole for whole in refused)


def _items(evidence: Evidence) -> list[Item]:
    rankings = filter(None, [evidence.following, evidence.alone])
    found = {hit.item.key: hit.item for ranking in rankings for hit in ranking.items if hit.share >= choice.NEAR / 2}
    usable = [item for item in found.values() if evidence.refused.isdisjoint(item.evidence)]
    return [
        item
        for item in usable
        if item.kind is Kind.TODO or (item.kind is not Kind.QUESTION and item.status is Status.OPEN)
    ][:MAX_ITEMS]


def _item_line(writer: Writer, item: Item) -> str:
    if item.kind is Kind.TODO:
        return f"待办 {writer.state(item).text}"
    return f"{'分歧' if item.kind is Kind.CONFLICT else '结论'} {item.text}"


def _filled(
    run: Run, template: Template, material: Material, evidence: Evidence, items: Sequence[Item]
) -> tuple[Material, AnswerPrompt]:
    """The prompt with as many messages as its budget holds."""
    rankings = list(filter(None, [evidence.following, evidence.alone]))
    convincing = sum(hit.share >= CONVINCING and not hit.asks for hit in rankings[0].hits)
    narrow = convincing >= (1 if material.route is Route.LOOKUP else 3)
    wanted = max(PROMPT_TOKENS + estimate_tokens(material.passages.text), 0 if narrow else WIDE_PROMPT_TOKENS)
    budget = min(wanted, run.app.model_settings.input_budget)
    merged = fused(reading_list(rankings, evidence.pool, evidence.anchors, items), evidence.alike.messages)
    order = [seq for seq in merged if seq in evidence.pool.messages and seq not in evidence.refused]
    room = budget - answer_prompt.build(material, template).tokens
    shown: list[Message] = []
    for seq in order:
        message = readable(run.group, evidence.pool.messages[seq])
        if len(message.text) > MESSAGE_CHARS:
            message = replace(message, text=excerpt(message.text, evidence.question, MESSAGE_CHARS))
        if message.reply_to in evidence.refused or (message.quote and _withheld(message.quote.text, evidence)):
            message = replace(message, quote=None)
        if (room := room - _cost(message)) < 0:
            break
        shown.append(message)
    prompt = answer_prompt.build(replace(material, messages=shown), template)
    while shown and (excess := prompt.tokens - budget) > 0:
        freed = accumulate(map(_cost, reversed(shown)))
        del shown[-1 - min(len(shown) - 1, sum(tokens < excess for tokens in freed)) :]
        prompt = answer_prompt.build(replace(material, messages=shown), template)
    return replace(material, messages=shown), prompt


def _cost(message: Message) -> int:
    return LINE_TOKENS + estimate_tokens(message.text)


def _check(said: Said, material: Material, cited: Sequence[Message], ledger: Sequence[str], request: Request) -> None:
    drafting = material.route is Route.OPEN
    quotations = [f"{excerpt.citation} {excerpt.text}" for excerpt in said.excerpts]
    sources = [*(message.text for message in cited), *quotations]
    if words := claimed_action(said.text, sources, drafting=wants_draft(request.text)):
        raise UnusableReply(f"The answer claims an action: {words}")
    if not drafting and len(said.text) > LONGEST_SHORT_ANSWER and material.route is not Route.MINUTES:
        raise UnusableReply("The answer is too long.")
    if not sources and not ledger and not drafting:
        raise UnusableReply("The answer cites no message.")

    def ours(text: str) -> Message:
        return Message(0, "", request.now, request.asker.id, request.asker.name, text)

    known = [*cited, ours("\n".join([*ledger, *quotations, material.quoted]))]
    missing = unsupported(said.text, known, material.roster)
    if missing:
        # The asker's own words may be repeated, in a draft or where the chat has them too, as in a product's number.
        from_asker = set(missing) - set(unsupported(said.text, [*known, ours(material.request)], material.roster))
        unheard = set() if drafting else set(unsupported(said.text, [*known, *material.messages], material.roster))
        missing = [fact for fact in missing if fact not in from_asker or fact in unheard]
    if missing:
        raise UnusableReply(f"The cited messages do not support: {', '.join(missing)}")


def _post_with_documents(writer: Writer, said: Said, cited: Sequence[Message], documents: Consulted) -> Post:
    amendments = documents.amendments(said.excerpts)
    talk = [writer.quote(message, length=SOURCE_CHARS) for message in cited[:MAX_SOURCES] if message not in amendments]
    answer = [Line(text, said.cited) for text in said.text.splitlines()]
    return wording.post([*answer, *documents.cited(said.excerpts, amendments), *talk])


def _post(writer: Writer, said: Said, cited: Sequence[Message], route: Route) -> Post:
    lines = [Line(text, said.cited) for text in said.text.splitlines()]
    if route in (Route.PROGRESS, Route.LOOKUP):
        answer = [Line(said.text.replace("\n", " "), said.cited)]
        return wording.fitted([*answer, *(writer.quote(m, length=SOURCE_CHARS) for m in cited[:MAX_SOURCES])], [])
    if not cited:
        return wording.post([*lines, Line(NOT_FROM_THE_CHAT)])
    sources = list(dict.fromkeys(writer.source(message) for message in sorted(cited, key=in_order)))
    more = f"等{len(cited)}条消息" if len(sources) > MAX_SOURCES else ""
    return wording.post([*lines, Line(f"依据：{'、'.join(sources[:MAX_SOURCES])}{more}")])
