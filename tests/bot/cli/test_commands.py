"""The commands, each in a process of its own."""

import json
import os

import pytest

from tests.support import DATA, guanjia

CHAT = [
    {"id": "m1", "time": "2026-06-01T09:00:00", "sender": "周岚", "text": "@马骁 周五前把报价单发给客户"},
    {"id": "m2", "time": "2026-06-01T09:01:00", "sender": "马骁", "text": "收到", "reply_to": "m1"},
    {"id": "m3", "time": "2026-06-03T15:00:00", "sender": "马骁", "text": "报价单已经发给客户了"},
]


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture
def chat(tmp_path):
    (tmp_path / "chat.jsonl").write_text(lines(CHAT))
    return "chat.jsonl"


def statuses(done):
    return [todo["status"] for todo in json.loads(done.stdout)["todos"]]


def test_minutes_of_a_file_store_nothing_whatever_the_hosts_zone_and_locale(chat):
    done = guanjia("minutes", chat, "--json", "--output", "out.md", env={"TZ": "America/Denver", "LC_ALL": "C"})
    minutes = json.loads(done.stdout)

    assert minutes["period"] == {"start": "2026-06-01T09:00:00", "end": "2026-06-03T15:00:00"}
    assert [(todo["owner"], todo["due"], todo["status"], todo["evidence"]) for todo in minutes["todos"]] == [
        ("马骁", "2026-06-05", "done", ["m1", "m2", "m3"])
    ]
    assert (minutes["mode"], minutes["usage"]["calls"]) == ("rules", 0)
    assert sorted(os.listdir()) == ["chat.jsonl", "out.md"]


def test_a_paste_on_standard_input_has_its_assumption_stated():
    done = guanjia(
        "minutes", "-", "--now", "2026-06-05T18:00", stdin=(DATA / "exports" / "wecom-copy.txt").read_bytes()
    )
    assert done.returncode == 0
    assert "12 条群聊记录" in done.stdout
    assert "--year" in done.stderr


def test_now_hides_later_messages_and_their_effects_even_once_they_are_read(chat, database_url):
    guanjia("import", chat, "--group", "g")
    assert statuses(guanjia("minutes", "--group", "g", "--since", "2026-06-01", "--now", "2026-06-04", "--json")) == [
        "done"
    ]
    assert statuses(guanjia("minutes", "--group", "g", "--now", "2026-06-02T12:00", "--json")) == ["open"]
    assert "#1 马骁 把报价单发给客户 · 已完成" in guanjia("todos", "--group", "g", "--status", "all").stdout


def test_an_import_names_the_bad_lines_stores_the_rest_and_exits_1(tmp_path, database_url):
    (tmp_path / "chat.jsonl").write_text(lines(CHAT[:1]) + '{"id": "x", "time"\n' + lines(CHAT[1:]))
    done = guanjia("import", "chat.jsonl", "--group", "g")

    assert done.returncode == 1
    assert "line 2" in done.stderr
    assert guanjia("messages", "--group", "g", "--json").stdout == lines(CHAT)


def test_a_configuration_can_be_shown_and_set_again_and_an_import_keeps_the_rest_of_it(tmp_path, chat, database_url):
    hook = '[[destinations]]\nkind = "wecom-webhook"\ntarget = "http://127.0.0.1:9/cgi-bin/webhook/send?key=k"\n'
    (tmp_path / "a.toml").write_text(f'[schedule]\ntime = "17:30"\n{hook}')
    (tmp_path / "b.toml").write_text('name = "华东销售群"\n[[members]]\nname = "马骁"\ndepartment = "销售"')
    guanjia("groups", "set", "g", "a.toml")
    guanjia("import", chat, "--group", "g", "--group-config", "b.toml")
    (tmp_path / "c.toml").write_text(guanjia("groups", "show", "g").stdout)

    assert "17:30" in guanjia("groups", "set", "g", "c.toml").stdout
    assert guanjia("groups", "list").stdout == "g\t华东销售群\tworkdays at 17:30 Asia/Shanghai\twecom-webhook\n"
    assert guanjia("groups", "members", "g").stdout == "马骁\t销售\n周岚\n"


def test_importing_an_old_chat_says_how_to_get_its_todos(chat, database_url):
    assert guanjia("import", chat, "--group", "new", "--now", "2026-06-20").stderr == ""
    advice = guanjia("import", chat, "--group", "g", "--now", "2026-09-01").stderr
    assert advice.endswith("run: guanjia minutes --group g --since 2026-06-01\n")

    assert statuses(guanjia(*advice.split("guanjia ")[1].split(), "--now", "2026-09-01", "--json")) == ["done"]
    assert guanjia("import", chat, "--group", "g", "--now", "2026-09-01").stderr == ""


def test_setting_a_file_that_lacks_what_the_group_had_says_what_went(tmp_path, database_url):
    (tmp_path / "a.toml").write_text('name = "销售群"\nretention_days = 90\n[[members]]\nname = "马骁"')
    (tmp_path / "b.toml").write_text('name = "华东销售群"')

    assert guanjia("groups", "set", "g", "a.toml").stderr == ""
    assert guanjia("groups", "set", "g", "b.toml").stderr.endswith("b.toml has none: members, retention_days\n")


def test_the_list_of_commands_cuts_no_description_short():
    assert "..." not in guanjia("--help").stdout.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["minutes", "missing.txt"], "Cannot read missing.txt"),
        (["minutes", "--group", "nobody"], "There is no group 'nobody'"),
        (["minutes"], "either FILE"),
        (["minutes", "--group", "g", "--since", "儿童节前后"], "is not a date"),
        (["jobs", "retry", "7"], "not one that was set aside"),
    ],
)
def test_an_error_names_its_cause_without_a_traceback(arguments, cause, database_url):
    done = guanjia(*arguments)
    assert done.returncode != 0
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert not done.stdout


def test_inspect_answers_each_line_and_keeps_step_past_a_bad_one():
    good = {"text": "周五前发", "now": "2026-06-03T10:00"}
    done = guanjia("inspect", "times", stdin="\ufeff" + lines([good, {"now": 1}, good | {"text": "两个点"}]))
    assert [json.loads(line) for line in done.stdout.splitlines()] == [
        {"times": [{"text": "周五前", "start": "2026-06-05", "end": None}]},
        {"error": '"text" is missing, or is not a string'},
        {"times": []},
    ]
    assert done.returncode == 1
    pairs = [{"a": "周五发版！", "b": "周五发版"}, {"a": "周五发版", "b": "周四发版"}]
    assert guanjia("inspect", "same", stdin=lines(pairs)).stdout == lines([{"same": True}, {"same": False}])


def test_the_demo_shows_a_todo_promised_moved_and_done():
    days = guanjia("demo").stdout.split("─" * 60)[1:]
    assert "【新增】#1 把咖啡机的采购合同发给沈岚\n\u3000负责人：宋子昂（采购）；期限：周三前（3月11日）" in days[0]
    assert "【延期】#1" in days[1] and "期限：由3月11日改为周五（3月13日）" in days[1]
    assert "今日完成\n· #1 把咖啡机的采购合同发给沈岚（宋子昂）" in days[3]
