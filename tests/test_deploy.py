"""The files in deploy/ agree with the service's own limits."""

import re

from bot.api.messages import MAX_BODY_BYTES
from bot.console import pastes
from bot.service.background import ServiceSettings
from tests.support import ROOT

REQUEST_SECONDS = 5


def number(name, pattern):
    return int(re.search(pattern, (ROOT / "deploy" / name).read_text())[1])


def test_the_service_is_given_longer_to_stop_than_it_takes_to_drain():
    needed = ServiceSettings.load().drain_seconds + REQUEST_SECONDS
    assert number("guanjia.service", r"TimeoutStopSec=(\d+)") > needed
    assert number("compose.yaml", r"stop_grace_period: (\d+)s") > needed


def test_the_proxy_passes_the_largest_bodies_that_the_service_takes():
    for matcher, ours in (("uploads", pastes.MAX_BYTES), ("others", MAX_BODY_BYTES)):
        limit = number("Caddyfile", rf"request_body @{matcher} {{\s+max_size (\d+)MiB") * 2**20
        assert ours * 1.01 < limit < ours * 1.1
