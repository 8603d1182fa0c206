import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot import groups, health, intake
from bot.channels.files import download
from bot.channels.wecom import hosts
from bot.channels.wecom.callbacks import MAX_BODY_BYTES
from bot.delivery.senders import DeliveryError
from storage import feedback, runs
from storage.database import UnavailableError
from storage.tables.work import State
from tests.bot.channels.wecom.support import caller, jobs_in, post, rows, texts
from tests.fakes.wecom import CALLBACK_ENV, CHAT, encrypt, event, message
from tests.support import ON_BOTH, make_group, say, wake

ASK = "@群聊管家 报价单的进度"


@pytest.fixture
def app(make_app):
    return make_app(**CALLBACK_ENV)


@pytest.fixture
def bot(app):
    return caller(app)


def with_history(app, **config):
    make_group(app, CHAT, **config)
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户", group=CHAT)
    app.clock.advance(minutes=5)


def ratings(app):
    with app.db.read() as session:
        (run,) = runs.latest(session, kind="answer")
        return [(row.by, row.verdict, row.comment) for row in feedback.of_run(session, run.id)]


def test_two_settings_are_enough_to_receive_and_answer(app, bot, wecom):
    assert bot.deliver(wecom.message("@小助手 我的待办")) is None
    assert [(row.sender_id, row.text, row.role, row.partial) for row in rows(app)] == [
        ("lin.xiao", "@群聊管家 我的待办", "request", True)
    ]
    assert not wecom.replies

    wake(app)

    assert len(wecom.answers) == 1
    assert [status.problem for status in health.statuses(app) if "回调" in status.name] == [None]


@ON_BOTH
def test_redeliveries_before_and_after_a_restart_give_one_row_and_one_answer(app, bot, make_app, wecom):
    with_history(app)
    question = wecom.message(ASK)
    for _ in range(3):
        bot.deliver(question)
        app.clock.advance(seconds=5)
    wake(app)
    restarted = make_app()
    caller(restarted).deliver(wecom.message(ASK, msgid=question["msgid"]))
    wake(restarted)

    assert texts(app).count(ASK) == 1
    assert len(wecom.answers) == 1 and "报价单" in wecom.answers[0]


@ON_BOTH
def test_without_a_reply_address_any_process_answers_the_streams_polls(app, bot, make_app):
    with_history(app)
    question = message(ASK)
    stream = bot.deliver(question)
    assert bot.deliver(question) == stream
    assert not stream["finish"] and not bot.poll(stream)["finish"]

    wake(app)

    answer = caller(make_app()).poll(stream)
    assert answer["finish"] and "报价单" in answer["content"]
    assert bot.poll(stream) == answer


def test_a_stream_that_ran_out_is_closed_and_the_answer_goes_to_the_webhook(app, bot, wecom):
    with_history(app, destinations=[wecom.destination()])
    stream = bot.deliver(message(ASK))
    app.clock.advance(seconds=340)

    assert bot.poll(stream)["finish"]
    wake(app)
    assert len(wecom.posts["k1"]) == 1 and "报价单" in wecom.posts["k1"][0]


@pytest.mark.parametrize("fate", ["expired", "used"])
def test_a_dead_reply_address_falls_back_to_the_webhook_with_the_same_words(app, bot, wecom, fate):
    with_history(app, destinations=[wecom.destination(), {"kind": "wecom-app", "target": "zhou.lan"}])
    bot.deliver(wecom.message("@群聊管家 今天的纪要"))
    if fate == "used":
        wecom.reply_codes.clear()
    else:
        app.clock.advance(minutes=61)
    wake(app)

    (posted,) = wecom.posts["k1"]
    assert posted.startswith("**华东销售群") and "\n\n**待办**\n" in posted and "＊" not in posted
    assert not wecom.replies and not jobs_in(app)


def test_an_answer_with_no_way_left_is_set_aside_with_the_reason(app, bot, wecom):
    bot.deliver(wecom.message(ASK))
    app.clock.advance(minutes=61)
    wake(app)

    assert [job.error for job in jobs_in(app)] == [
        "The question's reply address has expired. The group has no webhook to send it by instead."
    ]


def test_a_busy_reply_address_is_tried_again(app, bot, wecom):
    bot.deliver(wecom.message(ASK))
    wecom.failing["aibot/response"] = -1
    wake(app)
    wecom.failing.clear()
    app.clock.advance(seconds=3)
    wake(app)

    assert len(wecom.answers) == 1


def test_the_second_part_of_a_long_answer_goes_by_webhook(app, bot, wecom):
    make_group(app, CHAT, destinations=[wecom.destination()])
    bot.deliver(wecom.message(ASK))
    (reply,) = jobs_in(app, State.WAITING)[0].payload["reply"]
    post(app, "long", "\n".join(f"第{number}行" + "字" * 100 for number in range(80)), reply)
    wake(app)

    read = "".join(wecom.answers + wecom.posts["k1"])
    assert [number for number in range(80) if read.count(f"第{number}行") != 1] == []


def test_a_reply_address_on_an_unlisted_host_is_not_called_and_the_stream_answers(make_app, wecom):
    app = make_app(**CALLBACK_ENV, GUANJIA_WECOM_ALLOWED_HOSTS="[]")
    bot = caller(app)
    stream = bot.deliver(wecom.message(ASK))
    wake(app)

    assert bot.poll(stream)["finish"] and not wecom.requests


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://qyapi.weixin.qq.com/cgi-bin/aibot/response?response_code=R", True),
        ("https://ww-aibot-img-1258476243.cos.ap-guangzhou.myqcloud.com/a?sign=b", True),
        ("https://proxy.example/a", True),
        ("http://gateway.example:8080/a", True),
        ("http://gateway.example:9090/a", False),
        ("http://qyapi.weixin.qq.com/a", False),
        ("https://qyapi.weixin.qq.com.example/a", False),
        ("https://qyapi.weixin.qq.com@other.example/a", False),
        ("https://ww-aibot-img-1.cos.ap-guangzhou.myqcloud.com/a", False),
        ("ftp://proxy.example/a", False),
        ("https://[", False),
    ],
)
def test_only_wecoms_hosts_and_the_operators_are_allowed(make_app, address, allowed):
    app = make_app(
        GUANJIA_WECOM_BASE_URL="http://gateway.example:8080", GUANJIA_WECOM_ALLOWED_HOSTS='["Proxy.example"]'
    )
    assert hosts.may_fetch(app, address) == hosts.may_reply(app, address) == allowed


def test_mixed_messages_and_quotes_keep_their_words(app, bot):
    pieces = [{"msgtype": "text", "text": {"content": "@小助手 记一下"}}, {"msgtype": "image", "image": {"url": "x"}}]
    quote = {"msgtype": "voice", "voice": {"content": "我明天发\0\ud83d"}}
    bot.deliver(message(None, msgtype="mixed", mixed={"msg_item": pieces}, quote=quote))

    assert [(row.text, row.quote) for row in rows(app)] == [
        ("@群聊管家 记一下\n[图片]", {"text": "我明天发", "sender": None, "time": None})
    ]


def test_a_single_chat_becomes_a_private_request_and_no_group(app, bot, wecom):
    voice = wecom.message(None, chat=None, msgtype="voice", voice={"content": "我的待办"})
    bot.deliver(voice)
    bot.deliver(voice)

    assert [job.payload["text"] for job in jobs_in(app, State.WAITING, intake.PRIVATE_JOB)] == ["我的待办"]
    assert not groups.every(app)


def test_calls_from_the_assistant_and_unknown_events_are_acknowledged_and_dropped(app, bot):
    assert bot.deliver(message(ASK, compat_info={"source": "channel"})) is None
    assert bot.deliver(event("template_card_event")) is None
    assert not groups.every(app) and not jobs_in(app, State.WAITING)


def test_a_visitor_is_welcomed_and_told_what_is_stored(bot):
    assert "单聊不保存" in bot.deliver(event("enter_chat"))["content"]


@pytest.mark.parametrize("by_stream", [False, True])
def test_a_rating_is_kept_with_the_run_that_it_rates(app, bot, wecom, by_stream):
    stream = bot.deliver(message(ASK) if by_stream else wecom.message(ASK))
    wake(app)
    rated = (stream or wecom.replies[0])["feedback"]["id"]

    bot.deliver(event("feedback_event", id=rated, type=2, content="漏了一项", inaccurate_reason_list=[2]))
    assert ratings(app) == [("lin.xiao", "wrong", "内容不完整；漏了一项")]
    bot.deliver(event("feedback_event", id=rated, type=3))
    bot.deliver(event("feedback_event", id="unknown", type=1))
    assert ratings(app) == [("lin.xiao", "withdrawn", "")]


def test_a_quoted_file_is_fetched_and_decrypted_within_its_limit(make_app, wecom):
    app = make_app(**CALLBACK_ENV, GUANJIA_WECOM_BASE_URL=wecom.url)
    data = bytes(range(256)) * 4
    caller(app).deliver(wecom.message(ASK, quote={"msgtype": "file", "file": wecom.file("../报销 制度.md", data)}))
    attachment = jobs_in(app, State.WAITING)[0].payload["attachment"]

    assert download(app, "wecom", attachment, 1024) == ("报销 制度.md", data)
    assert [len(download(app, "wecom", attachment, limit)[1]) for limit in (1023, 100)] == [1024, 101]
    own_key = "A" * 43
    assert download(app, "wecom", wecom.file("a.txt", data, own_key) | {"aeskey": own_key}, 2000)[1] == data
    with pytest.raises(DeliveryError, match="could not be decrypted"):
        download(app, "wecom", attachment | {"aeskey": own_key}, 2000)
    app.clock.advance(minutes=6)
    with pytest.raises(DeliveryError, match="lasts 5 minutes"):
        download(app, "wecom", attachment, 2000)


def test_a_file_on_another_host_is_not_fetched(app, wecom):
    with pytest.raises(DeliveryError, match="GUANJIA_WECOM_ALLOWED_HOSTS"):
        download(app, "wecom", wecom.file("a.txt", b"a"), 10)
    assert not wecom.requests


@pytest.mark.parametrize("fault", [{"token": "other"}, {"aes_key": "B" * 43}, {"age": 301}, {"age": -301}])
def test_forged_and_stale_callbacks_are_refused(app, bot, fault):
    assert bot.post(message(ASK), **fault).status_code == 403
    assert not groups.every(app)


def test_verification_does_not_read_out_an_overheard_message(bot):
    encrypted = encrypt('{"text": "机密"}')
    response = bot.http.get("/wecom/bot", params=bot.query(encrypted) | {"echostr": encrypted})
    assert response.status_code == 403 and "机密" not in response.text


def test_malformed_and_oversized_bodies_are_refused(app, bot):
    def raw(content):
        return bot.http.post("/wecom/bot", params=bot.query("AAAA"), content=content).status_code

    assert raw(b" " * (MAX_BODY_BYTES + 1)) == 413
    assert raw(b'{"encrypt": "AAAA"}') == 403
    assert {raw(body) for body in (b"", b"[]", b"\xff", b'{"encrypt": 1}', b"[" * 100_000)} == {422}
    broken = ["nonsense", "[" * 100_000, message(ASK, chat="a/b"), message(ASK, msgid=None), message("字" * 50, "")]
    assert {bot.post(body).status_code for body in broken} == {422}
    assert not groups.every(app)


_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.sampled_from(["event", "stream", "single", "\0", " "]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["content", "userid", "id", "url", "msgtype", "eventtype", "msg_item"]), inner
        )
    ),
    max_leaves=4,
)
_FIELDS = ["msgid", "chatid", "chattype", "from", "msgtype", "text", "quote", "mixed", "file", "event", "stream"]


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(_FIELDS), _VALUES, min_size=1, max_size=2))
def test_no_signed_body_crashes_the_receiver(bot, changes):
    assert bot.post(message(ASK) | changes).status_code in (200, 422)


def test_nothing_is_acknowledged_that_was_not_committed(app, bot, wecom, monkeypatch):
    def refuse():
        raise UnavailableError("disk full")

    monkeypatch.setattr(app.db, "write", refuse)
    assert bot.post(wecom.message(ASK)).status_code == 503


def test_the_address_is_closed_without_its_settings(make_app):
    response = caller(make_app()).post(message(ASK))
    assert response.status_code == 404 and "GUANJIA_WECOM_BOT_TOKEN" in response.text
