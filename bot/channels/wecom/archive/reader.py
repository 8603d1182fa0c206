"""Reading the archive, in the one process that holds its lease. The cursor commits with the messages."""

import logging
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, time, timedelta
from threading import Event
from zoneinfo import ZoneInfo

from bot.app import App
from bot.channels.leased import Lease
from bot.channels.wecom import status
from bot.channels.wecom.archive import keys, records
from bot.channels.wecom.archive.sdk import Library, Sealed
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import ARCHIVE
from bot.delivery.senders import DeliveryError
from bot.service.jobs import ANSWERS
from rules.workdays import is_workday
from storage import shared
from storage.database import Session, UnavailableError

LEASE_NAME = "wecom-archive"
LEASE = timedelta(seconds=45)
RETENTION = timedelta(days=5)
BATCH = 200
PATIENCE = timedelta(minutes=15)
"""How long a fault that may pass by itself goes unreported."""
SILENCE = timedelta(hours=6)
_WORK_BEGINS, _WORK_ENDS = time(9), time(19)
_CURSOR = "wecom:archive:cursor"
_TOO_MANY = 301058
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cursor:
    seq: int
    reached: float
    """Everything up to this time has been read."""
    heard: float
    """When a record last came, from any chat of the firm."""
    proven: dict[str, str] = field(default_factory=dict)


def cursor(app: App, session: Session) -> Cursor | None:
    value = shared.get(session, _CURSOR, app.clock())
    return Cursor(**value) if value else None


class Reader:
    def __init__(self, app: App) -> None:
        self._app = app
        self._lease = Lease(app, LEASE_NAME, LEASE)
        self._library = Library(settings(app))
        self._limit = BATCH
        self._zone = ZoneInfo(app.settings.timezone)

    def run(self, stopping: Event) -> None:
        self._lease.run(stopping, self._poll)

    def _poll(self) -> None:
        """The library's process lives only as long as the lease."""
        bell = self._app.bells[ARCHIVE.name]
        with closing(self._library):
            while self._lease.held():
                bell.clear()
                if not self.step() and self._lease.held():
                    bell.wait(settings(self._app).wecom_archive_poll_seconds)

    def close(self) -> None:
        self._library.close()
        self._lease.release()

    def step(self) -> bool:
        """Read one batch. True if there may be more at once."""
        now = self._app.clock()
        with self._app.db.write() as session:
            holding = self._lease.take(session)
            at = cursor(self._app, session) or Cursor(0, now.timestamp(), now.timestamp())
            if holding:
                shared.put(session, _CURSOR, asdict(at))
        if not holding:
            return False
        try:
            return self._read(at)
        except DeliveryError as error:
            if isinstance(error, WeComError) and error.code == _TOO_MANY and self._limit > 1:
                self._limit //= 2
                return True
            self._fail(at, error)
        except UnavailableError:
            raise
        except Exception as error:  # a fault of ours must not look like a quiet day either
            self._fail(at, DeliveryError(f"Unexpected {type(error).__name__}; see the log."))
            raise
        return False

    def _read(self, at: Cursor) -> bool:
        began, folder = self._app.clock().timestamp(), settings(self._app).wecom_archive_keys
        assert folder
        sealed = self._library.pull(at.seq, self._limit)
        self._report_gap(at, sealed)  # first, since a crash after the commit would leave it unreported
        opened = keys.open_batch(self._library, folder, sealed, at.proven)
        batch = records.prepare(self._app, opened.records)
        moved = replace(at, seq=opened.seq or at.seq, proven=opened.proven, heard=began if opened.seq else at.heard)
        if not sealed:
            moved, self._limit = replace(moved, reached=began), BATCH
        elif times := [one["msgtime"] / 1000 for one in opened.records if isinstance(one.get("msgtime"), int)]:
            moved = replace(moved, reached=min(began, max(at.reached, *times)))
        with self._app.db.write() as session:
            self._lease.take(session)  # even if a slow batch has lost it, the cursor can now be compared safely
            if (cursor(self._app, session) or at).seq != at.seq:
                return False
            lost = opened.skipped + records.store(self._app, session, batch)
            shared.put(session, _CURSOR, asdict(moved))
        self._app.bells[ANSWERS].set()
        if lost:
            log.warning("Passed over %d archive records that could not be read", lost)
            self._tell("skipped", f"会话存档里有{lost}条记录读不出来（已损坏，或用的是更早的密钥），已跳过。")
        if opened.blocked:
            raise opened.blocked
        self._report_silence(moved)
        return bool(sealed)

    def _report_gap(self, at: Cursor, sealed: list[Sealed]) -> None:
        oldest_kept = self._app.clock() - RETENTION
        follows = bool(sealed) and sealed[0].seq == at.seq + 1
        if at.reached < oldest_kept.timestamp() and not follows:
            span = f"{self._moment(at.reached)}到{self._moment(oldest_kept.timestamp())}"
            self._tell("gap", f"会话存档只保留5天，{span}之间的群消息已无法读取。\n如有需要，可以导出聊天记录再导入。")

    def _report_silence(self, at: Cursor) -> None:
        """An archive that covers nobody any more answers like one with nothing new."""
        now = self._app.clock().astimezone(self._zone)
        since = max(datetime.fromtimestamp(at.heard, UTC), datetime.combine(now.date(), _WORK_BEGINS, self._zone))
        if now - since < SILENCE or now.time() > _WORK_ENDS or not is_workday(now.date()):
            status.note(self._app, status.ARCHIVE)
            return
        status.note(self._app, status.ARCHIVE, "No record for 6 working hours. Check the archive's 开启范围 and term.")
        text = (
            f"会话存档从{self._moment(at.heard)}起没有任何新消息。\n如果群里有人说过话，请检查存档的开启范围和有效期。"
        )
        self._tell("silent", text)

    def _fail(self, at: Cursor, error: DeliveryError) -> None:
        known = status.last(self._app, status.ARCHIVE)
        if not (known and known.problem == str(error)):
            log.warning("Cannot read the WeCom archive. %s", error)
        status.note(self._app, status.ARCHIVE, str(error))
        if error.permanent or self._app.clock().timestamp() - at.reached > PATIENCE.total_seconds():
            since = f"{self._moment(at.reached)}之后的群消息还没读到，纪要会不完整。5天内恢复可以自动补齐。"
            self._tell("failing", f"会话存档读取失败，{since}\n原因：{error}")

    def _tell(self, topic: str, text: str) -> None:
        status.tell(self._app, ARCHIVE, topic, text)

    def _moment(self, timestamp: float) -> str:
        moment = datetime.fromtimestamp(timestamp, self._zone)
        return f"{moment.month}月{moment.day}日 {moment:%H:%M}"
