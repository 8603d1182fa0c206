"""The console on a real socket, and a client that fills in its forms."""

import html
import re
import threading
from contextlib import contextmanager
from functools import cache

import httpx
import uvicorn

from bot import groups
from bot.console import accounts
from bot.minutes.digest import digest
from bot.minutes.view import Period
from bot.service import server
from storage import console, ledger
from tests.support import eventually, make_group, say

PASSWORD = "correct horse battery"
GROUP = "/console/@g"
MONDAY = f"{GROUP}/minutes/2026-06-01"
PASTED = "周岚 2026-05-28 09:12:00\n@马骁 周五前把报价单发给客户\n\n马骁 2026-05-28 09:13:00\n收到\n"
_hashed = cache(accounts.hashed)


class Client(httpx.Client):
    def sign_in(self, name="admin", password=PASSWORD, **fields):
        token = csrf(self.get("/console/sign-in"))
        return self.post("/console/sign-in", data={"csrf": token, "name": name, "password": password} | fields)

    def submit(self, address, files=None, **fields):
        """Post a form as a page would, and follow where it leads."""
        data = {"csrf": csrf(self.get("/console/account"))} | fields
        return self.post(address, data=data, files=files, follow_redirects=True)

    def read(self, address):
        response = self.get(address, follow_redirects=True)
        assert response.status_code == 200, response.text
        return words(response)


def csrf(response):
    return re.search(r'name="csrf" value="(\w+)"', response.text)[1]


def words(response):
    """What a person reads on the page."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def source_links(response):
    return [html.unescape(address) for address in re.findall(r'href="([^"]+)" data-sources', response.text)]


def add_administrator(app, name="admin"):
    with app.db.write() as session:
        console.add(session, name, _hashed(PASSWORD))


@contextmanager
def serving(app):
    """The service's routes without its workers, so that the test decides when jobs run. Yields the address."""
    config = uvicorn.Config(server.create(app), port=0, log_config=None, timeout_graceful_shutdown=1)
    listener, running = config.bind_socket(), uvicorn.Server(config)
    thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
    thread.start()
    eventually(lambda: running.started)
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        running.should_exit = True
        thread.join()


def talk(app, group_id="g", **config):
    """A Monday's talk, read: a todo for 马骁 and one for 林晓, and a question that nobody answers."""
    make_group(app, group_id, **config)
    for when, sender, text in [
        ("09:00", "林晓", "早上好各位"),
        ("09:01", "周岚", "@马骁 周三前把报价单发给客户"),
        ("09:02", "马骁", "收到"),
        ("10:00", "周岚", "@林晓 周五前整理一份案例集"),
        ("10:01", "林晓", "好的"),
        ("11:00", "马骁", "老客户续费按什么价格算？"),
    ]:
        say(app, f"2026-06-01 {when}", sender, text, group=group_id)
    app.clock.set("2026-06-01 12:00")
    return read_today(app, group_id)


def read_today(app, group_id="g"):
    group = groups.load(app, group_id)
    now = group.now(app)
    return digest(app, group, Period.of_days(now.date(), now.date(), now))


def item(app, key):
    with app.db.read() as session:
        return ledger.items(session, groups.load(app, "g"), [key])[key]
