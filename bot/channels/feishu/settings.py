"""Feishu's settings, and the names that its modules share."""

from typing import Self

from pydantic import Field, SecretStr, model_validator

from bot.app import App
from bot.settings import BaseConfig
from storage.arrivals import Source

PLATFORM = "feishu"
SOURCE = Source("feishu", platform=PLATFORM)
USER_PREFIX = "ou_"
"""How every open id begins. A member's configured id may be another platform's."""
CHAT, REPLY, PRIVATE, WEBHOOK = "feishu-chat", "feishu-reply", "feishu-private", "feishu-webhook"
"""The kinds of destination."""

SAMPLE = """\
# Feishu (docs/feishu.md). The app's credentials let the bot post, and read names and history.
# feishu_app_id = ""
# feishu_app_secret = ""
# Receive either by long connection, which needs no public address...
# feishu_long_connection = true
# ...or by callback at /feishu/events.
# feishu_verification_token = ""
# feishu_encrypt_key = ""
# feishu_backfill_days = 7
"""


class FeishuSettings(BaseConfig):
    feishu_verification_token: SecretStr | None = None
    feishu_encrypt_key: SecretStr | None = None
    feishu_app_id: str | None = None
    feishu_app_secret: SecretStr | None = None
    feishu_long_connection: bool = False
    feishu_base_url: str = Field(default="https://open.feishu.cn", pattern=r"^https?://[^/\s]")
    feishu_backfill_days: int = Field(default=7, ge=0, le=365)
    feishu_history_calls_per_day: int = Field(default=100, ge=1, le=5000)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if bool(self.feishu_app_id) != bool(self.feishu_app_secret):
            raise ValueError("feishu_app_id and feishu_app_secret go together: set both")
        if self.feishu_long_connection and not self.feishu_app_id:
            raise ValueError("feishu_long_connection needs feishu_app_id and feishu_app_secret")
        if self.feishu_encrypt_key and not (self.feishu_verification_token or self.feishu_long_connection):
            raise ValueError("feishu_encrypt_key needs feishu_verification_token, from the same page (加密策略)")
        return self


def settings(app: App) -> FeishuSettings:
    return app.once(_load)


def _load(_: App) -> FeishuSettings:
    return FeishuSettings.load()
