"""What WeCom adds to the service."""

from threading import Event

from bot.app import App
from bot.channels.wecom import callbacks, checks, files, inbound, keeper, settings, sync
from bot.channels.wecom.archive import rooms
from bot.channels.wecom.origin import REPLY
from bot.channels.wecom.private import APP, AppSender
from bot.channels.wecom.replies import PushSender, ReplySender
from bot.channels.wecom.sources import PLATFORM, PUSH
from bot.channels.wecom.webhook import WEBHOOK, WebhookSender
from bot.service.features import Feature


def _read_archive(app: App, stopping: Event) -> None:
    if settings.settings(app).wecom_archive_secret:
        from bot.channels.wecom.archive.reader import Reader

        Reader(app).run(stopping)


FEATURE = Feature(
    routers=[callbacks.router],
    jobs={
        inbound.RECEIVE_JOB: inbound.receive_newcomer,
        sync.DAILY_JOB: sync.fan_out,
        sync.SYNC_JOB: sync.run,
        rooms.NAME_JOB: rooms.fetch_name,
    },
    ticks=[sync.tick],
    loops=[keeper.keep, _read_archive],
    startups=[callbacks.prepare],
    senders={WEBHOOK: WebhookSender, APP: AppSender, PUSH: PushSender, REPLY: ReplySender},
    downloads={PLATFORM: files.download},
    checks=[checks.checks],
    settings_sample=settings.SAMPLE,
)
