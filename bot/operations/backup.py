"""Backing up to a file, and restoring from one."""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.app import App, system_clock
from bot.errors import UserError
from bot.settings import Settings
from storage import backups
from storage.database import Database


def back_up(path: Path) -> None:
    """The file appears whole or not at all. An earlier one of its name stays until then."""
    # Not through App.open, which would migrate the database ahead of the backup that is to precede an upgrade.
    with closing(Database(Settings.load().database_url.get_secret_value())) as database:
        _check_target(path, database)
        try:
            with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
                draft = Path(folder) / "backup"
                draft.touch(mode=0o600)
                backups.write(database, draft, system_clock())
                _sync(draft)
                draft.replace(path)
            _sync(path.parent)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}") from None
        except backups.BackupError as error:
            raise UserError(str(error)) from None


def _check_target(path: Path, database: Database) -> None:
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file: name the file to write")
    own = [] if database.postgres else [f"{database.url.database}{end}" for end in ("", "-wal", "-shm")]
    if any(path.resolve() == Path(name).resolve() for name in own):
        raise UserError(f"{path} is the database itself: name another file")


def _sync(path: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def restore(app: App, path: Path, *, replace: bool = False) -> backups.Contents:
    try:
        return backups.restore(path, app.db, replace=replace)
    except OSError as error:
        raise UserError(f"Cannot restore {path}: {error.strerror}. Nothing was changed.") from None
    except backups.NotEmptyError as error:
        raise UserError(f"{error}. To overwrite all that it holds, stop the service and add --replace.") from None
    except backups.BackupError as error:
        raise UserError(f"{error}. Nothing was changed.") from None
