"""Settings, from the environment, `.env` or `guanjia.toml`, in that order of precedence."""

from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from bot.delivery.destination import Destination
from bot.errors import UserError, explain
from bot.files import read_toml

SETTINGS_FILE = Path("guanjia.toml")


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
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        protected_namespaces=(),
        hide_input_in_errors=True,
    )

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise UserError(f"Bad setting (environment, .env or {SETTINGS_FILE}): {explain(error)}") from None
        except UnicodeDecodeError:
            raise UserError(".env is not UTF-8 text: save it as UTF-8") from None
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
        return init_settings, env_settings, dotenv_settings, InitSettingsSource(settings_cls, _file_values())


def _file_values() -> dict[str, Any]:
    values = read_toml(SETTINGS_FILE) if SETTINGS_FILE.is_file() else {}
    return {key.lower().removeprefix("guanjia_"): value for key, value in values.items() if value != ""}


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
