import contextvars
import json
import logging

import pytest

from bot.operations import logs
from bot.service.jobs import JobError
from tests.bot.console.support import add_administrator
from tests.fakes.model import FAILURES, FakeModel
from tests.fakes.webhook import FakeWebhook
from tests.support import Service, eventually, guanjia, make_group

SAID = "底价是八折"


def line(name, message, *arguments, error=None, as_text=False, chat_text=False):
    record = logging.LogRecord(name, logging.ERROR, "", 0, message, arguments, error and (type(error), error, None))
    return logs.Formatter(as_text=as_text, chat_text=chat_text).format(record)


def failure():
    try:
        try:
            int(SAID)
        except ValueError as error:
            raise KeyError(SAID) from error
    except KeyError as error:
        error.add_note(SAID)
        return error


@pytest.mark.parametrize("as_text", [False, True])
def test_an_unexpected_error_is_logged_by_type_and_place_without_its_words(as_text):
    logged = line("bot.x", "It failed", error=ExceptionGroup(SAID, [failure()]), as_text=as_text)
    assert SAID not in logged
    assert all(part in logged for part in ("KeyError", "Caused by builtins.ValueError", "test_logs.py", "in failure"))
    assert SAID in line("bot.x", "It failed", error=failure(), as_text=as_text, chat_text=True)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (("bot.x", "Refused: %s", ValueError(SAID)), "Refused: ValueError"),
        (("bot.x", "Refused: %s", JobError("The key is wrong")), "Refused: The key is wrong"),
        (("uvicorn.error", OSError(98, "address in use")), "OSError: address in use"),
        (("pdfminer", "Cannot show %r", SAID), "Cannot show %r"),
        (("asyncio", f"Never retrieved\nfuture: {SAID}"), "Never retrieved"),
    ],
)
def test_only_our_own_errors_and_a_librarys_fixed_wording_are_quoted(given, shown):
    assert json.loads(line(*given))["message"] == shown


def test_a_line_says_what_it_is_about_and_cannot_be_split():
    def two_lines():
        with logs.about(group="a\nb", job=None):
            logs.note(request_id="r1")
            inside = line("bot.x", "One\x1b[2J", as_text=True)
        return inside, line("bot.x", "Two")

    inside, after = contextvars.Context().run(two_lines)
    assert inside.endswith("ERROR bot.x: One [2J group=a b request_id=r1")
    assert json.loads(after).keys() == {"time", "level", "logger", "message"}


def test_the_service_logs_json_lines_that_follow_a_request_and_hold_no_chat_even_at_debug(app):
    add_administrator(app)  # or the first start prints a password
    said = {"time": "2026-06-01T09:00", "sender": "周岚"}
    chat = [said | {"id": "1", "text": SAID}, said | {"id": "2", "text": "@群聊管家 底价是多少"}]
    with FakeModel(FAILURES["no_balance"]["deepseek"]) as model, FakeWebhook() as webhook:
        make_group(app, destinations=[webhook.destination()], schedule={"enabled": False})
        with Service(model.env | {"GUANJIA_LOG_LEVEL": "DEBUG"}) as service:
            service.http.post("/api/v1/groups/g/messages", json=chat).raise_for_status()
            eventually(lambda: '"kind": "send"' in service.log and '"kind": "answer"' in service.log, 240)
    lines = [json.loads(text) for text in service.log.splitlines()]

    (run,) = [found for found in lines if found["message"] == "Run ended"]
    about = {
        (found["message"], found["kind"], found.get("outcome"), found["group"])
        for found in lines
        if found.get("request_id") == run["request_id"]
    }
    assert about == {
        ("Model called", "answer", "no_balance", "g"),
        ("Run ended", "answer", None, "g"),
        ("Job ended", "answer", "done", "g"),
        ("Job ended", "send", "done", "g"),
    }
    assert not [word for word in ("底价", "周岚", "key=k1", "sk-fake") if word in service.log]


def test_a_wrong_level_stops_the_start():
    done = guanjia("serve", "--port", 0, env={"GUANJIA_LOG_LEVEL": "loud"})
    assert done.returncode == 1
    assert "log_level" in done.stderr
