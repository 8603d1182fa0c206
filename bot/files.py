"""Reading the TOML files that people write."""

import io
import tomllib
from pathlib import Path
from typing import Any

from bot.errors import UserError

MAX_TOML_BYTES = 1_000_000


def read_toml(path: Path) -> dict[str, Any]:
    from bot.importers.source import encoding_of

    try:
        with path.open("rb") as file:
            data = file.read(MAX_TOML_BYTES + 1)
        if len(data) > MAX_TOML_BYTES:
            raise UserError(f"{path} is larger than {MAX_TOML_BYTES:,} bytes")
        return tomllib.loads(data.decode(encoding_of(io.BytesIO(data))).removeprefix("\ufeff"))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
