"""WeCom's settings. Each interface works once all of its own are there."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from bot.app import App
from bot.settings import BaseConfig

SAMPLE = """\
# 企业微信 (WeCom). docs/wecom.md says which of these a firm needs, and where each value is shown.
# 智能机器人 by long connection (长连接), which needs no public address:
# wecom_bot_id = ""
# wecom_bot_secret = ""
# Or by callback, at https://YOUR-HOST/wecom/bot:
# wecom_bot_token = ""
# wecom_bot_aes_key = ""
# 企业ID, for the app and the archive:
# wecom_corp_id = ""
# 自建应用, for names, departments and private messages. The last two are for https://YOUR-HOST/wecom/app:
# wecom_agent_id = ""
# wecom_app_secret = ""
# wecom_app_token = ""
# wecom_app_aes_key = ""
# 会话内容存档: its secret, the path of libWeWorkFinanceSdk_C.so, and a folder of private keys (1.pem, 2.pem, ...).
# The last two are for https://YOUR-HOST/wecom/archive:
# wecom_archive_secret = ""
# wecom_archive_library = ""
# wecom_archive_keys = ""
# wecom_archive_token = ""
# wecom_archive_aes_key = ""
"""

# With any of the first names, all of them and all of the second are needed.
_TOGETHER = (
    (("bot_token", "bot_aes_key"), ()),
    (("bot_id", "bot_secret"), ()),
    (("agent_id", "app_secret"), ("corp_id",)),
    (("app_token", "app_aes_key"), ("corp_id",)),
    (("archive_secret", "archive_library", "archive_keys"), ("corp_id",)),
    (("archive_token", "archive_aes_key"), ("corp_id",)),
)


def _aes_key(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[A-Za-z0-9+/]{43}", key.get_secret_value()):
        raise ValueError("an EncodingAESKey is 43 letters and digits")
    return key


_AesKey = Annotated[SecretStr, AfterValidator(_aes_key)]
_Path = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class WeComSettings(BaseConfig):
    wecom_bot_token: SecretStr | None = None
    wecom_bot_aes_key: _AesKey | None = None
    wecom_bot_id: str | None = None
    wecom_bot_secret: SecretStr | None = None
    wecom_corp_id: str | None = None
    wecom_agent_id: int | None = None
    wecom_app_secret: SecretStr | None = None
    wecom_app_token: SecretStr | None = None
    wecom_app_aes_key: _AesKey | None = None
    wecom_archive_secret: SecretStr | None = None
    wecom_archive_library: _Path | None = None
    wecom_archive_keys: _Path | None = None
    wecom_archive_token: SecretStr | None = None
    wecom_archive_aes_key: _AesKey | None = None
    wecom_archive_poll_seconds: float = Field(default=10, ge=0.05, le=20)
    wecom_base_url: str = Field(default="https://qyapi.weixin.qq.com", pattern=r"^https?://[^\s/]")
    wecom_socket_url: str = Field(default="wss://openws.work.weixin.qq.com", pattern=r"^wss?://[^\s/]")
    wecom_allowed_hosts: list[str] | None = None
    """Hosts other than WeCom's that a callback may name, for a reply or a file."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for own, common in _TOGETHER:
            given = [name for name in own if getattr(self, f"wecom_{name}") is not None]
            missing = [name for name in (*own, *common) if getattr(self, f"wecom_{name}") is None]
            if given and missing:
                raise ValueError(f"GUANJIA_WECOM_{given[0].upper()} needs GUANJIA_WECOM_{missing[0].upper()} too")
        return self

    @property
    def has_bot(self) -> bool:
        return bool(self.wecom_bot_token or self.wecom_bot_id)


def settings(app: App) -> WeComSettings:
    return app.once(_load)


def _load(_: App) -> WeComSettings:
    return WeComSettings.load()


def revealed(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
