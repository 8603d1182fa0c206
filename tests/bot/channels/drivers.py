"""Each platform as the shared suite sees it: two group chats, one member who asks, and a place for posts.

`mention` and `whisper` make a message, and `deliver` gives the status of its callback. `shown` and
`shown_in_private` are what has been read, and `rung` the ids that a post's mentions call.
"""

import re
from collections import defaultdict

from fastapi.testclient import TestClient

from bot.service import server
from tests.fakes import feishu, wecom


class Driver:
    def __init__(self, make_app, fake, settings):
        self.fake = fake
        self._make_app = make_app
        self._settings = settings

    def __enter__(self):
        self.fake.__enter__()
        self.restart()
        return self

    def __exit__(self, *error):
        self.fake.__exit__(*error)

    def restart(self):
        self.app = self._make_app(**self._settings)
        self.http = TestClient(server.create(self.app))


class FeishuDriver(Driver):
    CALLBACK_SETTINGS = feishu.CALLBACK_SETTINGS
    RATE_LIMITED, PERMANENT = 230020, 230035
    chats = ("oc_1", "oc_2")
    member, foreign_id = "ou_ma", "ma.xiao"

    def __init__(self, make_app, clock):
        fake = feishu.FakeFeishu(clock)
        super().__init__(make_app, fake, fake.settings)

    @property
    def secrets(self):
        return [feishu.APP_SECRET, feishu.ENCRYPT_KEY, feishu.VERIFICATION_TOKEN, *self.fake.tokens]

    def mention(self, text, chat=0):
        return self.fake.say(self.member, f"@_user_1 {text}", chat=self.chats[chat], at=[feishu.BOT])

    def whisper(self, text):
        return self.fake.say(self.member, text, chat="oc_single", chat_type="p2p")

    def deliver(self, message, forged=False):
        callback = feishu.sealed(message, "guess" if forged else feishu.ENCRYPT_KEY)
        return self.http.post("/feishu/events", **callback).status_code

    def destination(self, chat=0):
        return {"kind": "feishu-chat", "target": self.chats[chat]}

    def refuse(self, code):
        self.fake.failing["create"] = [code] * 100 if code else []

    def shown(self, chat=0):
        return self.fake.texts(self.chats[chat])

    def shown_in_private(self):
        return self.fake.texts(self.member)

    def rung(self, post):
        return re.findall(r'<at user_id="([^"]*)"', post)

    def everyone_rung(self):
        return sum("all" in self.rung(post) for post in self.shown())


class WeComDriver(Driver):
    """The bot by callback, with the group's webhook for posts."""

    CALLBACK_SETTINGS = wecom.CALLBACK_ENV
    RATE_LIMITED, PERMANENT = 45009, 93000
    chats = ("wrChat1", "wrChat2")
    member, foreign_id = "ma.xiao", "ou_" + "0f" * 16

    def __init__(self, make_app, clock):
        fake = wecom.FakeWeCom(clock)
        super().__init__(make_app, fake, wecom.CALLBACK_ENV | {"GUANJIA_WECOM_BASE_URL": fake.url})
        self._reply_codes = defaultdict(list)

    @property
    def secrets(self):
        codes = [code for codes in self._reply_codes.values() for code in codes]
        return [wecom.TOKEN, wecom.AES_KEY, *map(self._key, (0, 1)), *codes]

    def mention(self, text, chat=0):
        return self._message(f"@群聊管家 {text}", self.chats[chat])

    def whisper(self, text):
        return self._message(text, None)

    def deliver(self, message, forged=False):
        caller = wecom.Caller(self.http, self.app.clock)
        return caller.post(message, token="guess" if forged else wecom.TOKEN).status_code

    def destination(self, chat=0):
        return self.fake.destination(self._key(chat))

    def refuse(self, code):
        self.fake.failing[self._key(0)] = code

    def shown(self, chat=0):
        return self._answers(self.chats[chat]) + self.fake.posts[self._key(chat)]

    def shown_in_private(self):
        return self._answers(None)

    def rung(self, post):
        return re.findall(r"<@([^>]*)>", post)

    def everyone_rung(self):
        return len(self.fake.to_everyone)

    def _key(self, chat):
        return f"webhook-key-{chat}"

    def _message(self, text, chat):
        message = self.fake.message(text, self.member, chat)
        self._reply_codes[chat].append(message["response_url"].rpartition("=")[2])
        return message

    def _answers(self, chat):
        """Every attempt counts, so that a second use of a reply address would show."""
        mine = (
            request for request in self.fake.requests if request.query.get("response_code") in self._reply_codes[chat]
        )
        return [request.json["markdown"]["content"] for request in mine]


DRIVERS = {"wecom": WeComDriver, "feishu": FeishuDriver}
