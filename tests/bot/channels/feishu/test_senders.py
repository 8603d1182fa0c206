import pytest

from bot.channels import files
from bot.channels.feishu.webhook import sign
from bot.delivery.destination import Destination
from bot.delivery.outbox import TOO_LATE
from bot.delivery.senders import DeliveryError, check
from bot.errors import UserError
from storage import jobs
from storage.tables.work import State
from tests.bot.channels.feishu.support import Bot
from tests.bot.channels.support import queue_post
from tests.fakes.feishu import BOT, Sent, message_id
from tests.fakes.server import Response
from tests.support import ON_BOTH, free_port, make_group, say, wake

CHAT = {"kind": "feishu-chat", "target": "oc_1"}


def send(bot, text="开会了", destination=CHAT, key="occasion"):
    queue_post(bot.app, text, destination, key)
    wake(bot.app)


def wait(bot, **length):
    bot.app.clock.advance(**length)
    wake(bot.app)


def test_the_days_minutes_go_to_the_chat_and_call_the_owner(bot, feishu, clock):
    clock.set("2026-06-01 10:00")
    bot.deliver(feishu.say("ou_zhou", "@_user_1 周五前把报价单发给客户", at=["ou_ma"]), feishu.say("ou_ma", "收到"))
    wake(bot.app)
    wake(bot.app, "2026-06-01 18:00:01")

    (post,) = feishu.texts()
    assert post.startswith("<b>华东销售群 · 6月1日 周一 纪要</b>\n")
    assert post.endswith('#1 把报价单发给客户 <at user_id="ou_ma"></at>\n\u3000负责人：马骁；期限：周五前（6月5日）')


@pytest.mark.parametrize("recalled", [False, True])
def test_an_answer_replies_to_its_question_or_goes_to_the_chat_if_that_is_gone(bot, feishu, recalled):
    question = feishu.say("ou_zhou", "@_user_1 待办", at=[BOT])
    bot.deliver(question)
    feishu.before["reply"] = lambda: recalled and feishu.recall(question)
    wake(bot.app)

    assert [sent.parent for sent in feishu.sent["oc_1"]] == [None if recalled else message_id(question)]


def test_a_private_post_reaches_that_member_alone(bot, feishu):
    send(bot, "你的待办", {"kind": "feishu-private", "target": "ou_ma"})

    assert feishu.sent == {"ou_ma": [Sent("你的待办")]}


def test_one_token_serves_until_it_runs_out_or_is_refused(bot, feishu):
    send(bot, key="1")
    wait(bot, minutes=100)
    send(bot, key="2")
    assert feishu.calls.count("token") == 1

    wait(bot, minutes=16)
    send(bot, key="3")
    feishu.tokens.clear()
    send(bot, key="4")
    assert [feishu.calls.count(name) for name in ("token", "create")] == [3, 5]
    assert len(feishu.sent["oc_1"]) == 4


def test_a_token_that_is_refused_again_is_not_replaced_in_a_loop(bot, feishu):
    feishu.failing["create"] = [99991663, 99991665]
    send(bot)
    assert (feishu.calls.count("create"), feishu.texts()) == (2, [])

    wait(bot, seconds=5)
    assert feishu.texts() == ["开会了"]


def test_a_burst_keeps_to_the_groups_rate_and_its_order(bot, feishu):
    for n in range(12):
        queue_post(bot.app, str(n), CHAT, key=str(n))
    for _ in range(3):
        wait(bot, seconds=1.3)

    assert (feishu.texts(), feishu.calls.count("create")) == ([str(n) for n in range(12)], 12)


def test_a_rate_limit_is_waited_out_for_as_long_as_feishu_says(bot, feishu):
    feishu.failing["create"] = [Response({"code": 99991400}, 429, {"x-ogw-ratelimit-reset": "42"})]
    send(bot)
    wait(bot, seconds=41)
    assert not feishu.texts()
    assert "99991400" in bot.problems()["飞书接口"]

    wait(bot, seconds=2)
    assert (feishu.texts(), bot.problems()["飞书接口"]) == (["开会了"], None)


@pytest.mark.parametrize("code", [230002, 230025, 230022, 230028, 230035, 232009, 99991672, 99991403])
def test_a_permanent_error_is_explained_and_not_tried_again(bot, feishu, code):
    feishu.failing["create"] = [code]
    send(bot)
    wait(bot, minutes=30)

    (error,) = bot.errors()
    assert error.startswith(f"Feishu error {code}: the ")
    assert feishu.calls.count("create") == 1


@ON_BOTH
def test_a_post_whose_answer_was_lost_is_sent_again_and_shown_once(bot, feishu):
    feishu.failing["create"] = ["lost"]
    send(bot)
    wait(bot, minutes=50)

    assert (feishu.calls.count("create"), feishu.texts(), bot.errors()) == (2, ["开会了"], [])


def test_once_feishu_has_forgotten_the_key_a_doubtful_post_is_left_to_the_administrator(bot, feishu):
    feishu.failing["create"] = ["lost", 230020]
    send(bot)
    wait(bot, minutes=10)
    wait(bot, minutes=51)
    assert (feishu.texts(), bot.errors()) == (["开会了"], [TOO_LATE])

    (job,) = bot.jobs(state=State.FAILED)
    with bot.app.db.write() as session:
        jobs.retry(session, job.id, bot.app.clock())
    wake(bot.app)
    assert feishu.texts() == ["开会了", "开会了"]


def test_an_answer_is_still_sent_once_feishu_has_forgotten_the_key(bot, feishu):
    feishu.failing["reply"] = [Response("bad gateway", 502)]
    bot.deliver(feishu.say("ou_zhou", "@_user_1 待办", at=[BOT]))
    wake(bot.app)
    assert not feishu.texts()

    wait(bot, hours=2)
    assert (len(feishu.texts()), bot.errors()) == (1, [])


def test_a_post_that_never_left_is_still_sent_hours_later(make_app, feishu):
    send(Bot(make_app(**feishu.settings | {"GUANJIA_FEISHU_BASE_URL": f"http://127.0.0.1:{free_port()}"})))
    wait(Bot(make_app(**feishu.settings)), hours=3)

    assert feishu.texts() == ["开会了"]


def test_without_credentials_a_post_fails_naming_them(listener):
    send(listener)

    assert listener.errors() == ["Set GUANJIA_FEISHU_APP_ID and GUANJIA_FEISHU_APP_SECRET"]


@pytest.mark.parametrize(
    ("kind", "target"),
    [
        ("feishu-chat", "销售群"),
        ("feishu-private", "ma.xiao"),
        ("feishu-reply", "oc_1/../x"),
        ("feishu-webhook", "key"),
    ],
)
def test_a_target_of_the_wrong_form_is_refused_when_it_is_configured(app, kind, target):
    with pytest.raises(UserError, match="target must be"):
        check(app, Destination(kind=kind, target=target))


def test_a_file_is_handed_over_by_replying_to_it_and_is_cut_at_the_limit(bot, feishu):
    file = feishu.upload("ou_lin", "合同.docx", b'{"code": 1}' * 10_000)
    bot.deliver(file, feishu.say("ou_ma", "@_user_1 看下", at=[BOT], parent_id=message_id(file)))
    attachment = bot.jobs("answer")[0].payload["attachment"]

    assert bot.texts()[0] == "[文件] 合同.docx"
    assert files.download(bot.app, "feishu", attachment, 10**6) == ("合同.docx", b'{"code": 1}' * 10_000)
    feishu.tokens.clear()
    assert files.download(bot.app, "feishu", attachment, 3) == ("合同.docx", b'{"co')
    feishu.failing["resource"] = [99991672]
    with pytest.raises(DeliveryError, match="scope"):
        files.download(bot.app, "feishu", attachment, 3)


def test_a_recalled_file_or_another_groups_is_not_handed_over(bot, feishu):
    recalled, foreign = feishu.upload("ou_lin", "a.txt", b"a"), feishu.upload("ou_lin", "b.txt", b"b", chat="oc_2")
    bot.deliver(recalled, foreign, feishu.recall(recalled), recalled)
    for n, file in enumerate((recalled, foreign)):
        bot.deliver(feishu.say("ou_ma", f"@_user_1 看下{n}", at=[BOT], parent_id=message_id(file)))

    assert ["attachment" in job.payload for job in bot.jobs("answer")] == [False, False]


def test_a_file_in_a_single_chat_comes_with_the_request(bot, feishu):
    bot.deliver(feishu.upload("ou_lin", "合同.pdf", b"pdf", chat="oc_single", chat_type="p2p"))

    assert files.download(bot.app, "feishu", bot.jobs("private")[0].payload["attachment"], 9) == ("合同.pdf", b"pdf")


def test_the_robots_signature_matches_the_known_one():
    assert sign(1798160400, "SECdemo") == "1ODlv8VH/ZrLZ54qiaTnU9hwjsmyCwpam161ctmb4JI="


@pytest.mark.parametrize("secret", ["SECdemo", None])
def test_a_robot_posts_any_groups_minutes_and_outwaits_the_rush_on_the_hour(app, feishu, secret):
    make_group(app, destinations=[feishu.robot("k", secret)])
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户")
    feishu.failing["hook"] = [11232]
    wake(app, "2026-06-01 18:00:01")
    wake(app, "2026-06-01 18:02")

    (post,) = feishu.texts("k")
    assert post.startswith("华东销售群 · 6月1日 周一 纪要\n")
    assert "ma.xiao" not in post  # another platform's id


def test_a_long_post_full_of_quotes_fits_the_robots_limit(app, feishu):
    lines = [f"{n} {'＂' * 10}" + '"' * 90 for n in range(300)]
    send(Bot(app), "\n".join(lines), feishu.robot("k"))

    assert [line for post in feishu.texts("k") for line in post.splitlines()[1:]] == lines


def test_a_robots_wrong_secret_is_explained(app, feishu):
    send(bot := Bot(app), destination=feishu.robot() | {"secret": "wrong"})

    assert "签名校验" in bot.errors()[0]
