"""What Feishu adds to the service."""

from bot.channels.feishu import callback, chats, checks, connection, files, history, identity, outages, roster
from bot.channels.feishu.senders import ChatSender, PrivateSender, ReplySender
from bot.channels.feishu.settings import CHAT, PLATFORM, PRIVATE, REPLY, SAMPLE, WEBHOOK
from bot.channels.feishu.webhook import WebhookSender
from bot.service.features import Feature

FEATURE = Feature(
    routers=[callback.router],
    jobs={
        identity.IDENTITY_JOB: identity.learn,
        roster.ROSTER_JOB: chats.handler(roster.refresh),
        history.HISTORY_JOB: chats.handler(history.backfill),
    },
    startups=[outages.on_start],
    ticks=[outages.tick],
    loops=[connection.run],
    senders={CHAT: ChatSender, REPLY: ReplySender, PRIVATE: PrivateSender, WEBHOOK: WebhookSender},
    downloads={PLATFORM: files.download},
    checks=[checks.check],
    settings_sample=SAMPLE,
)
