"""Which of the addresses in a callback we will call."""

import ipaddress
import re

import httpx2

from bot.app import App
from bot.channels.wecom.settings import settings

# Anyone can open a bucket on myqcloud.com. The number is the account that WeCom's own documentation shows.
_WECOM = re.compile(
    r"[a-z0-9.-]+\.weixin\.qq\.com|wework\.qpic\.cn|ww-aibot-[a-z]+-1258476243\.cos\.[a-z0-9-]+\.myqcloud\.com"
)


def may_fetch(app: App, address: str) -> bool:
    """Whether it is WeCom's, or a place that the operator has named."""
    url, base = _parsed(address), _parsed(settings(app).wecom_base_url)
    if url is None:
        return False
    if url.scheme == "https" and url.port is None and _WECOM.fullmatch(url.host):
        return True
    listed = [host.lower() for host in settings(app).wecom_allowed_hosts or ()]
    return url.host in listed or (base is not None and (url.scheme, url.netloc) == (base.scheme, base.netloc))


def may_reply(app: App, address: str) -> bool:
    """As `may_fetch`, and this machine too until the operator lists hosts, so that a local stand-in needs no setting.

    The address came signed and encrypted, and nothing that it answers is shown to anyone.
    """
    url = _parsed(address)
    local = url is not None and settings(app).wecom_allowed_hosts is None and _is_loopback(url.host)
    return local or may_fetch(app, address)


def _parsed(address: str) -> httpx2.URL | None:
    """By the client's own parser, so that the host judged is the host called."""
    try:
        url = httpx2.URL(address)
        return url if url.scheme in ("http", "https") and url.host else None
    except (httpx2.InvalidURL, ValueError):
        return None


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
