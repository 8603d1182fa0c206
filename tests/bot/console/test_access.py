import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.console import accounts
from bot.console.feature import FEATURE
from bot.console.routing import ours
from bot.console.settings import console_settings
from bot.errors import UserError
from storage import console
from tests.bot.console.support import GROUP, PASSWORD, Client, csrf, serving, talk, words
from tests.support import ON_BOTH, Service, guanjia

OPEN_TO_ALL = ("/", "/console", "/console/sign-in", "/console/static/{name}", "/s/{token:path}")
SAMPLES = {"group_id": "g", "day": "2026-06-01", "kind": "todo", "paste_id": "a" * 24, "request_id": "a" * 16}


def guarded(method):
    routes = [route for router in FEATURE.routers for route in router.routes]
    paths = [route.path for route in routes if method in route.methods and route.path not in OPEN_TO_ALL]
    assert len(paths) > 10
    return [re.sub(r"\{(\w+)[^}]*\}", lambda name: SAMPLES.get(name[1], "1"), path) for path in paths]


def printed_password(text):
    return re.search(r"password: (\S+)", text)[1]


def test_every_page_and_form_needs_a_sign_in(app, stranger):
    talk(app)
    for method in ("GET", "POST"):
        for address in guarded(method):
            response = stranger.request(method, address)
            assert response.status_code == 303, address
            assert response.headers["location"].startswith("/console/sign-in")


def test_every_form_needs_this_sign_ins_token(app, admin, stranger):
    talk(app)
    stranger.sign_in()
    another = csrf(stranger.get("/console/account"))
    for address in [*guarded("POST"), "/console/sign-in"]:
        for fields in ({}, {"csrf": another}, {"csrf": "假"}):
            assert admin.post(address, data=fields).status_code == 403, address


@ON_BOTH
def test_signing_in_leads_to_the_page_that_was_asked_for_and_signing_out_ends_it(app, stranger):
    talk(app)
    asked = stranger.get(f"{GROUP}/todos?by=owner", follow_redirects=True).url.params["next"]
    response = stranger.sign_in("Admin ", next=asked)
    assert response.headers["location"] == f"{GROUP}/todos?by=owner"
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    cookie = stranger.cookies["guanjia_session"]
    stranger.submit("/console/sign-out")
    assert accounts.signed_in(app, cookie) is None


def test_the_cookie_is_secure_behind_https(stranger):
    assert "Secure" not in stranger.get("/console/sign-in").headers["set-cookie"]
    assert "Secure" in stranger.get("/console/sign-in", headers={"X-Forwarded-Proto": "https"}).headers["set-cookie"]


@pytest.mark.parametrize(
    "address",
    [
        "https://other.example/",
        "//other.example",
        "/\\other.example",
        "/console/..//other.example",
        "/console/\r\nA: b",
        "",
    ],
)
def test_a_form_cannot_lead_out_of_the_console(address):
    assert ours(address, "/console/") == "/console/"


def test_a_sign_in_expires(admin, clock):
    clock.advance(days=13)
    assert admin.get("/console/").status_code == 200
    clock.advance(days=2)
    assert admin.get("/console/").status_code == 303


def test_a_wrong_name_and_a_wrong_password_look_the_same(stranger):
    refusals = [stranger.sign_in("nobody\0"), stranger.sign_in(password="wrong")]
    assert {(response.status_code, words(response)) for response in refusals} == {(400, words(refusals[0]))}
    assert "guanjia_session" not in stranger.cookies


@ON_BOTH
def test_sign_in_is_throttled_across_processes_until_the_window_passes(stranger, make_app, clock, monkeypatch):
    monkeypatch.setattr(accounts, "TRIES_BY_ADDRESS", 2)
    assert [stranger.sign_in(password="wrong").status_code for _ in range(2)] == [400, 400]
    with serving(make_app()) as other, Client(base_url=other) as client:
        refused = client.sign_in()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "600")
    assert "10分钟后再试" in words(refused)
    clock.advance(minutes=10)
    assert [stranger.sign_in().status_code for _ in range(3)] == [303] * 3


def test_guesses_from_many_addresses_are_throttled_until_a_reset(app, site, monkeypatch):
    monkeypatch.setattr(accounts, "TRIES_BY_NAME", 2)
    assert [accounts.sign_in(app, "admin", "wrong", address) for address in "ab"] == [None, None]
    with pytest.raises(accounts.ThrottledError):
        accounts.sign_in(app, "admin", PASSWORD, "c")
    accounts.set_password(app, "admin", "a brand new one")
    assert accounts.sign_in(app, "admin", "a brand new one", "c")


def test_changing_the_password_needs_the_old_one_and_signs_everyone_out(admin, stranger):
    stranger.sign_in()
    new = {"new": "新的密码要足够长才可以", "repeated": "新的密码要足够长才可以"}
    assert "现在的密码不对" in words(admin.submit("/console/account", old="wrong", **new))
    assert "新密码要有10" in words(admin.submit("/console/account", old=PASSWORD, new="short", repeated="short"))
    assert "密码已修改" in words(admin.submit("/console/account", old=PASSWORD, **new))
    assert stranger.get("/console/").status_code == 303
    assert stranger.sign_in(password=new["new"]).status_code == 303


def test_pages_errors_and_redirects_carry_the_policy_and_are_not_cached(admin):
    for address in ("/console/", "/console/sign-in", "/console/nowhere", "/s/nothing", "/"):
        headers = admin.get(address).headers
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")


def test_the_console_stays_out_of_the_api_description(stranger):
    paths = stranger.get("/openapi.json").json()["paths"]
    assert "/healthz" in paths
    assert not [path for path in paths if path.startswith(("/console", "/s/")) or path == "/"]


def test_a_large_or_broken_body_is_refused(admin):
    assert admin.post("/console/sign-in", data={"name": "x" * 20_000}).status_code == 413
    unannounced = admin.post("/console/account", content=iter([b"x" * 2**19] * 3))
    assert (unannounced.status_code, "1 MB" in words(unannounced)) == (413, True)
    for kind in ("multipart/form-data", "multipart/form-data; boundary=b"):
        assert admin.post("/console/paste", content=b"junk", headers={"Content-Type": kind}).status_code == 400


@ON_BOTH
def test_processes_that_start_together_make_one_credential(make_app, capsys, caplog):
    apps = [make_app() for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(accounts.first_start, apps))
    printed = capsys.readouterr()
    password = printed_password(printed.err)
    assert printed.err.count("password:") == 1
    assert password not in printed.out + caplog.text
    assert accounts.sign_in(apps[0], "admin", password, "here")
    with apps[0].db.read() as session:
        assert re.fullmatch(r"scrypt(\$\w+){5}", console.named(session, "admin").password_hash)


def test_the_service_prints_its_first_credential_and_it_works(database_url):
    with Service() as service, Client(base_url=service.url, timeout=60) as client:
        client.sign_in(password=printed_password(service.log))
        assert "还没有群" in client.read("/")


def test_administrators_are_managed_from_the_command_line(app):
    first = printed_password(guanjia("console", "password").stdout)
    assert "only administrator" in guanjia("console", "remove", "admin").stderr
    assert guanjia("console", "add", "周岚", "--choose", stdin=f"{PASSWORD}\r\n").stdout == "Added 周岚.\n"
    token = accounts.sign_in(app, "admin", first, "here")
    assert accounts.signed_in(app, token) == "admin"
    guanjia("console", "remove", "admin")
    assert accounts.signed_in(app, token) is None
    assert accounts.names(app) == ["周岚"]
    assert accounts.sign_in(app, "周岚", PASSWORD, "here")


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("a b", PASSWORD, "A name has"), ("new", "short", "10 to 200"), ("admin", PASSWORD, "already")],
)
def test_a_bad_administrator_is_refused_with_the_cause(app, site, name, password, cause):
    with pytest.raises(UserError, match=cause):
        accounts.add(app, name, password)


@pytest.mark.parametrize("address", ["minutes.example", "ftp://minutes.example", "https://minutes.example/guanjia"])
def test_a_bad_public_address_is_named(make_app, address):
    with pytest.raises(UserError, match="public_url"):
        console_settings(make_app(GUANJIA_PUBLIC_URL=address))
