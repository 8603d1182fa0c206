import json

import pytest
from fastapi.testclient import TestClient

from bot import groups
from bot.service import server
from bot.transcript import records
from tests.support import ON_BOTH

URL = "/api/v1/groups/g/messages"
MESSAGE = {"id": "m1", "time": "2026-06-01T09:00:00", "sender": "周岚", "text": "早"}


@pytest.fixture
def app(make_app):
    return make_app(GUANJIA_API_TOKEN="secret")


@pytest.fixture
def client(app):
    return TestClient(server.create(app), headers={"Authorization": "Bearer secret"})


def stored(app):
    return [record for group in groups.every(app) for record in records(app, group)]


@ON_BOTH
def test_messages_come_back_as_they_were_sent_and_a_known_id_is_a_no_op(app, client):
    reply = MESSAGE | {"id": "m2", "sender": "马骁", "sender_id": "u2", "reply_to": "m1", "mentions": ["周岚"]}
    reply["quote"] = {"text": "早", "sender": "周岚"}
    assert client.post(URL, json=MESSAGE).json() == {"stored": 1, "known": 0}
    assert client.post(URL, json=[MESSAGE, reply, reply]).json() == {"stored": 1, "known": 2}
    assert stored(app) == [MESSAGE, reply]


@pytest.mark.parametrize("header", ["", "Bearer wrong", "Basic secret", "Bearer 密码".encode()])
def test_a_wrong_token_gets_401(app, client, header):
    assert client.post(URL, json=MESSAGE, headers={"Authorization": header}).status_code == 401
    assert groups.every(app) == []


def test_with_no_token_set_everyone_is_refused(make_app):
    client = TestClient(server.create(make_app()))
    for header in ("", "Bearer ", "Bearer None"):
        assert client.post(URL, json=MESSAGE, headers={"Authorization": header}).status_code == 401


@pytest.mark.parametrize(
    ("fault", "field"), [({"time": "昨天吧"}, "time"), ({"sender": ""}, "sender"), ({"text": {"a": 1}}, "text")]
)
def test_a_bad_message_gets_422_naming_the_field_and_its_batch_is_not_stored(app, client, fault, field):
    response = client.post(URL, json=[MESSAGE, MESSAGE | {"id": "m2"} | fault])
    assert (response.status_code, response.json()["detail"][0]["loc"]) == (422, ["body", 1, field])
    assert stored(app) == []


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\xfa", b"[" * 100_000, b"7", b"[null]"], ids=range(6))
def test_a_body_that_is_no_message_gets_422(client, body):
    assert client.post(URL, content=body).status_code == 422


def test_too_large_a_body_or_too_many_messages_get_413(app, client):
    assert client.post(URL, content=b" " * 5_000_001).status_code == 413
    assert client.post(URL, content=iter([b" " * 1_000_000] * 6)).status_code == 413
    batch = [MESSAGE | {"id": f"m{number}"} for number in range(1001)]
    assert client.post(URL, json=batch).status_code == 413
    assert client.post(URL, json=batch[:1000]).json()["stored"] == 1000


@ON_BOTH
def test_half_an_emoji_and_a_nul_do_not_cost_the_message(app, client):
    assert client.post(URL, content=json.dumps(MESSAGE | {"text": "好\ud83d\0的"})).status_code == 200
    assert stored(app)[0]["text"] == "好的"


def test_healthz_follows_the_database(app, client):
    assert client.get("/healthz").status_code == 200
    with app.db.write() as session:
        session.connection().exec_driver_sql("DROP TABLE shared_values")
    assert client.get("/healthz").status_code == 503
