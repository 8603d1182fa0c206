import json
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot import groups
from bot.channels.feishu.callback import signature
from storage.tables.messages import Role
from tests.bot.channels.feishu.support import Bot
from tests.fakes.feishu import BOT, VERIFICATION_TOKEN, envelope, message_id, sealed
from tests.support import ON_BOTH, wake

VECTOR = (
    b'{"encrypt":"MDEyMzQ1Njc4OWFiY2RlZoubFncQJkQMx3R/ZLQxgJiYePtFXG17Iwtp8Hh2xmsUqcSFIBaKVD8Zw0HlTbaXXY9zvzHu13zX'
    b'lR9KF0tU+vs="}'
)


def test_the_known_challenge_is_decrypted_and_answered_without_a_signature(make_app):
    bot = Bot(make_app(GUANJIA_FEISHU_VERIFICATION_TOKEN="vt", GUANJIA_FEISHU_ENCRYPT_KEY=" demo-key\n"))

    assert bot.http.post("/feishu/events", content=VECTOR).json() == {"challenge": "c1"}
    expected = "8a31b6ddb1648e1a3d47126bc74f7a3db068365b2d9783af0a5f8bb9deeccacc"
    assert signature("1798160400", "n1", "demo-key", VECTOR) == expected


@ON_BOTH
def test_two_settings_are_enough_to_receive_and_feishu_is_never_called(listener, feishu):
    listener.deliver(feishu.say("ou_zhou", "早"), feishu.say("ou_ma", "@_user_1 早", at=["ou_zhou"]))
    wake(listener.app)

    assert [(row.sender, row.text) for row in listener.rows()] == [("周岚", "早"), ("ou_ma", "@周岚 早")]
    assert groups.load(listener.app, "oc_1").home.target == "oc_1"
    assert feishu.calls == listener.errors() == []
    assert listener.problems() == {"飞书事件回调": None}


def test_the_acknowledgement_waits_for_no_call_to_feishu(bot, feishu):
    bot.deliver(feishu.say("ou_zhou", "@_user_1 待办", at=[BOT]))

    assert bot.texts() == ["@群聊管家 待办"]
    assert feishu.calls == []


FORGERIES = {
    "another key": lambda event: sealed(event, key="guess"),
    "another token": lambda event: sealed(event | {"header": event["header"] | {"token": "错"}}),
    "no token": lambda event: sealed(event | {"header": {"event_type": "im.message.receive_v1"}}),
    "no signature": lambda event: {"content": sealed(event)["content"]},
    "another body's signature": lambda event: sealed(event) | {"headers": sealed(event)["headers"]},
    "not encrypted": lambda event: {"json": event},
    "a challenge with another token": lambda _: sealed({"type": "url_verification", "challenge": "c", "token": "x"}),
    "cut short": lambda _: {"json": {"encrypt": "MDEy"}},
    "not text": lambda _: {"json": {"encrypt": [1]}},
    "not JSON": lambda _: {"content": b"\xff\x00"},
    "deeply nested": lambda _: {"content": b"[" * 200_000},
}


@pytest.mark.parametrize("forge", FORGERIES.values(), ids=FORGERIES)
def test_every_forgery_gets_the_same_refusal_and_leaves_nothing(listener, feishu, forge):
    response = listener.http.post("/feishu/events", **forge(feishu.say("ou_zhou", "早")))

    assert response.status_code == 401
    assert response.json() == {"detail": "The signature, Encrypt Key or Verification Token does not match"}
    assert groups.every(listener.app) == []


def test_without_an_encrypt_key_the_token_decides(make_app, feishu):
    bot, event = Bot(make_app(GUANJIA_FEISHU_VERIFICATION_TOKEN=VERIFICATION_TOKEN)), feishu.say("ou_zhou", "早")

    assert bot.http.post("/feishu/events", json=event | {"header": {"token": "x"}}).status_code == 401
    assert bot.http.post("/feishu/events", json=event).status_code == 200
    assert bot.texts() == ["早"]


def test_the_callback_is_closed_until_it_is_set_up(app):
    response = Bot(app).http.post("/feishu/events", json={"type": "url_verification", "challenge": "c", "token": ""})

    assert response.status_code == 401
    assert "GUANJIA_FEISHU_VERIFICATION_TOKEN" in response.text


def test_a_malformed_event_is_refused_by_field_and_an_unknown_kind_is_acknowledged(listener, feishu):
    response = listener.http.post("/feishu/events", **sealed(feishu.say("ou_zhou", "早", create_time="soon")))

    assert (response.status_code, "create_time" in response.text) == (400, True)
    assert "create_time" in listener.problems()["飞书事件回调"]
    listener.deliver(envelope("im.message.reaction.created_v1", {"message_id": "om_1"}))
    assert groups.every(listener.app) == []


@pytest.mark.parametrize(("late", "answers"), [(15, 1), (315, 1), (3915, 0), (25_515, 0)])
def test_every_retry_is_stored_and_only_an_early_one_is_answered(listener, feishu, clock, late, answers):
    callback = sealed(feishu.say("ou_zhou", "@_user_1 待办", at=[BOT]), timestamp=int(clock().timestamp()))
    clock.advance(seconds=late)

    assert listener.http.post("/feishu/events", **callback).status_code == 200
    assert [row.role for row in listener.rows()] == [Role.REQUEST]
    assert len(listener.jobs("answer")) == answers


def test_a_request_repeated_under_a_new_id_is_answered_once_and_one_asked_again_twice(listener, feishu, clock):
    ask = {"sender": "ou_zhou", "content": "@_user_1 待办", "at": [BOT]}
    listener.deliver(feishu.say(**ask), feishu.say(**ask))
    assert len(listener.jobs("answer")) == 1

    listener.deliver(feishu.say(**ask, time=clock() + timedelta(seconds=1)))
    assert len(listener.jobs("answer")) == 2


def test_calling_everyone_is_talk_and_no_request(listener, feishu):
    listener.deliver(feishu.say("ou_zhou", "@_all 明天九点开会"))

    assert [(row.text, row.role) for row in listener.rows()] == [("@所有人 明天九点开会", Role.TALK)]
    assert not listener.jobs("answer")


def test_with_credentials_the_bot_is_known_by_id_whatever_anyone_is_called(bot, feishu):
    feishu.bot_name, feishu.chats["oc_1"].members["ou_fake"] = "小管", "群聊管家"
    wake(bot.app)

    bot.deliver(feishu.say("ou_zhou", "问问 @_user_1 吧", at=["ou_fake"]))
    assert not bot.jobs("answer")
    bot.deliver(feishu.say("ou_zhou", "待办呢 @_user_1", at=[BOT]))
    assert (bot.texts()[-1], len(bot.jobs("answer"))) == ("待办呢 @群聊管家", 1)


def test_bots_are_not_listened_to(listener, feishu):
    listener.deliver(feishu.say("ou_zhou", "早"), feishu.say("cli_other", "@_user_1 待办", at=[BOT]))

    assert listener.texts() == ["早"]


def test_a_reply_keeps_its_parent_and_its_mentions(listener, feishu):
    first = feishu.say("ou_zhou", "谁来发报价单")
    listener.deliver(first, feishu.say("ou_ma", "@_user_1 你来？", at=["ou_lin"], parent_id=message_id(first)))

    reply, names = listener.rows()[1], {member.id: member.name for member in listener.members()}
    assert (reply.reply_to, [names[member] for member in reply.mentions]) == (message_id(first), ["林晓"])


@ON_BOTH
@pytest.mark.parametrize("order", ["said recalled other", "other recalled said", "recalled said other"])
def test_a_recalled_message_is_gone_in_whatever_order_the_events_come(listener, feishu, order):
    events = {"said": feishu.say("ou_zhou", "底价是8万"), "other": feishu.say("ou_ma", "早")}
    events["recalled"] = feishu.recall(events["said"])

    listener.deliver(*(events[name] for name in order.split()))
    assert listener.texts() == ["早"]


def test_a_single_chat_is_handed_on_once_and_never_stored(listener, feishu):
    event = feishu.say("ou_ma", "我的待办", chat="oc_single", chat_type="p2p")
    listener.deliver(event, event, feishu.recall(event))

    (job,) = listener.jobs("private")
    assert (job.payload["text"], job.payload["reply"]) == ("我的待办", [{"kind": "feishu-private", "target": "ou_ma"}])
    assert groups.every(listener.app) == []


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=8) | st.just("\0\ud83d"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["text", "content", "tag", "key", "id", "name", "file_name", "file_key"]), inner
        )
    ),
    max_leaves=8,
)
FIELDS = ["message_id", "chat_id", "chat_type", "create_time", "content", "mentions", "parent_id", "message_type"]


@ON_BOTH
def test_no_authentic_event_however_odd_causes_a_server_error(listener, feishu):
    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(
        st.sampled_from(["text", "post", "file"]), VALUES, st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=1)
    )
    def send(kind, content, changes):
        event = feishu.say("ou_zhou", "", kind=kind)
        event["event"]["message"] |= {"content": json.dumps(content)} | changes
        assert listener.http.post("/feishu/events", **sealed(event)).status_code in (200, 400)

    send()
