"""Checking the places that posts go to."""

from collections.abc import Iterable, Iterator
from uuid import uuid4

from bot.app import App
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from bot.delivery.senders import DeliveryError, Part, check
from bot.errors import UserError
from bot.setup.findings import Finding

TEST_POST = "这是{name}的一条测试消息。能看到它，说明消息可以发到这里。"


def check_destinations(
    app: App, subject: str, places: Iterable[Destination], mend: str, *, send_test: bool
) -> Iterator[Finding]:
    """Faults, and the outcome of each test post. That is sent directly, so that it needs no running service."""
    for place in {place.fingerprint: place for place in places}.values():
        try:
            sender = check(app, place)
        except UserError as error:
            yield Finding("FAIL", subject, f"{str(error).rstrip('.')}. {mend}")
            continue
        if not sender.configured:
            detail = f"Destination {place.label}: the settings of {place.kind} are missing. Add them to guanjia.toml."
            yield Finding("FAIL", subject, detail)
        elif send_test and place.fingerprint not in (tested := app.once(_tested)):
            tested.add(place.fingerprint)
            try:
                for text in sender.markup.parts(Post.of(TEST_POST.format(name=app.settings.bot_name)), {}):
                    sender.send(place, Part(text, uuid4().hex))
            except DeliveryError as error:
                yield Finding("FAIL", subject, f"The test post to {place.label} failed: {error}")
            else:
                yield Finding("ok", subject, f"a test post was sent to {place.label}")


def _tested(_: App) -> set[str]:
    """A place that several groups share gets one test post."""
    return set()
