"""What WeCom adds to the service."""

from bot.channels.wecom.webhook import WebhookSender
from bot.service.features import Feature

FEATURE = Feature(senders={"wecom-webhook": WebhookSender})
