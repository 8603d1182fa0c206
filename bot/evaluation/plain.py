"""Asking the plain whole-chat prompt."""

from datetime import date

from bot.errors import UserError
from bot.evaluation.labels import Json, LabelledChat
from bot.evaluation.setups import Setup
from bot.minutes.briefing import readable
from bot.minutes.scratch import Scratch
from bot.runs import Run
from prompts import plain
from prompts.budget import Prompt
from prompts.lines import day_label
from prompts.templates import Template
from rules.members import Roster
from rules.messages import Message
from storage import members, messages


def plain_minutes(place: Scratch, run: Run) -> Json:
    """The minutes JSON of all that `place` holds. Raises ModelError or UnusableReply."""
    template = place.app.template("plain")
    return run.ask(template, _prompt(place, template), plain.read)


def plain_post(setup: Setup, chat: LabelledChat, day: date) -> str:
    """The day's post as the model words it, having read the chat up to that day. Raises ModelError."""
    with setup.place(chat.config) as place:
        said = [message for message in chat.messages if place.group.local(message.time).date() <= day]
        if not said:
            raise UserError(f"{chat.name} has no message up to {day}")
        place.add(said)
        template = place.app.template("plain_post")
        prompt = _prompt(place, template, f"【纪要日期】{day_label(day)}")
        return Run(place.app, place.group, "plain").ask(template, prompt, str.strip)


def stored_talk(place: Scratch) -> tuple[list[Message], Roster]:
    """Every message as a reader is shown it, and the members."""
    period = place.whole()
    with place.app.db.read() as session:
        talk = messages.between(session, place.group, period.start, period.end)
        return [readable(place.group, message) for message in talk], members.roster(session, place.group)


def _prompt(place: Scratch, template: Template, closing: str = "") -> Prompt:
    talk, roster = stored_talk(place)
    return plain.build(template, place.group.name, roster, place.group.config.glossary, talk, closing)
