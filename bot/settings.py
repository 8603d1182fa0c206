"""Settings, from the environment, `.env` or `guanjia.toml`, in that order of precedence."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError, model_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from bot.delivery.destination import Destination
from bot.errors import UserError, explain
from bot.files import read_text, read_toml

SETTINGS_FILE = Path("guanjia.toml")
DOTENV_FILE = Path(".env")
_OURS = re.compile(r"(?:export |set )?(?:GUANJIA|OPENAI)_\w+[ \t]*[^\w\s#]", re.IGNORECASE)


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; use a name such as Asia/Shanghai") from None
    return name


ZoneName = Annotated[str, AfterValidator(_known_zone)]


class BaseConfig(BaseSettings):
    """Each subject declares its settings in a subclass. Field `x` is `GUANJIA_X`, or `x` in `guanjia.toml`."""

    model_config = SettingsConfigDict(
        env_prefix="GUANJIA_",
        env_ignore_empty=True,
        extra="ignore",
        protected_namespaces=(),
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, values: dict[str, object]) -> dict[str, object]:
        """Keys are pasted, often with a space or a line break, or typed between a Chinese keyboard's quotes."""
        meant = {
            name: value.strip().strip("“”‘’") if isinstance(value, str) else value for name, value in values.items()
        }
        return {name: value for name, value in meant.items() if value != ""}

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise UserError(f"Bad setting (environment, .env or {SETTINGS_FILE}): {explain(error)}") from None
        except SettingsError as error:
            raise UserError(f"Bad setting, which must be JSON: {error}") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, _DotEnv(settings_cls), InitSettingsSource(settings_cls, _file_values())


class _DotEnv(EnvSettingsSource):
    """`.env`, decoded as the TOML files are: PowerShell and Notepad do not always write UTF-8."""

    def _load_env_vars(self) -> Mapping[str, str | None]:
        return {name.lower(): value for name, value in dotenv_variables().items() if value}


def dotenv_variables() -> dict[str, str | None]:
    """The library would pass over a line that it cannot read. That is right only for another program's variable."""
    text = read_text(DOTENV_FILE) if DOTENV_FILE.is_file() else ""
    for binding in parse_stream(io.StringIO(text)):
        written = binding.original.string
        if (binding.error or binding.key) and binding.value is None and _OURS.match(written.lstrip()):
            line = binding.original.line + written.removesuffix(written.lstrip()).count("\n")
            raise UserError(f"{DOTENV_FILE}, line {line}: write NAME=value, with an English = and any quotes closed")
    return dotenv_values(stream=io.StringIO(text))


def _file_values() -> dict[str, Any]:
    values = read_toml(SETTINGS_FILE) if SETTINGS_FILE.is_file() else {}
    return {key.lower().removeprefix("guanjia_"): value for key, value in values.items()}


class Settings(BaseConfig):
    database_url: SecretStr = Field(
        default_factory=lambda: SecretStr(f"sqlite:///{user_data_path('guanjia') / 'guanjia.db'}")
    )
    timezone: ZoneName = "Asia/Shanghai"
    api_token: SecretStr | None = None
    bot_name: str = "群聊管家"
    prompt_folder: Path | None = None
    """Templates here override the built-in ones of the same name."""
    alerts: list[Destination] = []
    """Where the administrator is told of trouble, for groups that name no place of their own."""
