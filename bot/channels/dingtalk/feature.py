"""What DingTalk adds to the service: a place for posts. Its bots cannot read a group."""

from bot.channels.dingtalk.webhook import WebhookSender
from bot.service.features import Feature

FEATURE = Feature(senders={"dingtalk-webhook": WebhookSender})
