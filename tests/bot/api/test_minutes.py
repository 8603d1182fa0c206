import pytest
from fastapi.testclient import TestClient

from bot.service import server
from tests.support import make_group, say, wake


@pytest.fixture
def app(make_app, webhook):
    app = make_app(GUANJIA_API_TOKEN="secret")
    make_group(app, destinations=[webhook.destination()])
    make_group(app, "other")
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户", id="m1")
    say(app, "2026-06-01 09:10", "林晓", "我今天把演示环境搭好", id="m2")
    say(app, "2026-06-02 10:00", "林晓", "演示环境搭好了", id="m3")
    say(app, "2026-06-02 11:00", "周岚", "@林晓 明天把竞品分析写完", group="other")
    return app


@pytest.fixture
def get(app):
    client = TestClient(server.create(app), headers={"Authorization": "Bearer secret"})
    return lambda path, **query: client.get(f"/api/v1/groups{path}", params=query)


def states(todos):
    return [(todo["number"], todo["status"]) for todo in todos]


def test_minutes_are_todays_and_past_ones_show_the_ledger_as_it_stood(get):
    assert states(get("/g/minutes").json()["todos"]) == [(1, "open"), (2, "done")]
    assert states(get("/g/minutes", until="2026-06-01").json()["todos"]) == [(1, "open"), (2, "open")]


def test_minutes_asked_for_by_hand_do_not_use_up_the_scheduled_post(app, get, webhook):
    assert "报价单" in get("/g/minutes", since="2026-06-01", format="text").text
    wake(app, "2026-06-02 18:00")
    assert "3 条群聊记录" in webhook.posts["k1"][0]


def test_todos_are_filtered_and_are_the_groups_own(get):
    (todo,) = get("/g/todos", owner="小马").json()
    assert todo == {
        "number": 1,
        "task": "把报价单发给客户",
        "owner": "马骁",
        "department": "销售",
        "due": "2026-06-05",
        "due_text": "周五前",
        "status": "open",
        "evidence": ["m1"],
    }
    assert states(get("/g/todos", status="done").json()) == [(2, "done")]
    assert "竞品" not in get("/g/todos", status="all").text


def test_a_file_downloads_under_its_chinese_name(get):
    response = get("/g/todos", format="xlsx")
    assert response.content.startswith(b"PK")
    assert response.headers["content-disposition"].startswith("attachment; filename*=UTF-8''%E5%8D%8E")


@pytest.mark.parametrize(
    ("path", "query", "status"),
    [
        ("/nobody/minutes", {}, 404),
        ("/g/minutes", {"since": "2026-06-03"}, 422),
        ("/g/minutes", {"since": "2025-01-01"}, 422),
        ("/g/minutes", {"until": "0001-01-01"}, 422),
        ("/g/todos", {"owner": "路人"}, 422),
    ],
)
def test_a_request_that_cannot_be_met_says_so(get, path, query, status):
    response = get(path, **query)
    assert response.status_code == status
    assert response.json()["detail"]


def test_the_description_covers_the_api_which_needs_the_token(app):
    client = TestClient(server.create(app))
    paths = client.get("/openapi.json").json()["paths"]
    assert {f"/api/v1/groups/{{group_id}}/{name}" for name in ("messages", "minutes", "todos", "ask")} <= set(paths)
    for path in ("", "/g/minutes", "/g/todos"):
        assert client.get(f"/api/v1/groups{path}").status_code == 401
