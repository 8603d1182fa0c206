"""What `guanjia doctor` asks Feishu. It posts nothing."""

from collections.abc import Callable

from bot import groups
from bot.app import App
from bot.channels.feishu import chats, connection, identity
from bot.channels.feishu.api import Page, api
from bot.channels.feishu.roster import Chat, Listed
from bot.channels.feishu.settings import settings
from bot.channels.feishu.wire import Said
from bot.delivery.senders import DeliveryError
from bot.errors import UserError
from bot.service.features import Check


def check(app: App) -> list[Check]:
    try:
        options = settings(app)
    except UserError as error:
        return [Check("Feishu settings", False, str(error))]
    found = []
    if options.feishu_verification_token:
        guard = "signed and encrypted" if options.feishu_encrypt_key else "checked by token alone: add an Encrypt Key"
        found.append(Check("Feishu callback", True, f"Events at /feishu/events are {guard}"))
    if not options.feishu_app_id:
        advice = "The bot can listen but not answer or post. Set GUANJIA_FEISHU_APP_ID and GUANJIA_FEISHU_APP_SECRET"
        return [*found, Check("Feishu app", False, advice)] if found else []
    found.append(_probe("Feishu app", lambda: f"Signed in as {identity.profile(app).app_name}"))
    if found[-1].ok:
        if options.feishu_long_connection:
            found.append(_probe("Feishu long connection", lambda: _offered(app)))
        elif not options.feishu_verification_token:
            advice = "Set GUANJIA_FEISHU_LONG_CONNECTION=true or GUANJIA_FEISHU_VERIFICATION_TOKEN to hear groups too"
            found.append(Check("Feishu events", True, f"The bot only posts. {advice}"))
        found += _scopes(app)
    return found


def _offered(app: App) -> str:
    """No socket is opened, since it would take events away from the running service."""
    connection.endpoint(app)
    return "Feishu offers a connection"


def _scopes(app: App) -> list[Check]:
    """Scopes hold for the whole app, so one group shows them."""
    group = next(filter(chats.is_joined, groups.every(app)), None)
    if group is None:
        return [Check("Feishu scopes", True, "Not tried yet. Add the bot to a group, then run this again")]
    client, chat = api(app), f"im/v1/chats/{group.id}"
    where = {"container_id_type": "chat", "container_id": group.id}
    calls: dict[str, Callable[[], object]] = {
        "group names (im:chat:read)": lambda: client.get(Chat, chat),
        "members (im:chat.members:read)": lambda: client.get(Page[Listed], f"{chat}/members", page_size=1),
        "history (im:message.group_msg)": lambda: client.get(Page[Said], "im/v1/messages", page_size=1, **where),
    }
    return [_probe(f"Feishu {subject}", call, f"Read in {group.name}") for subject, call in calls.items()]


def _probe(subject: str, call: Callable[[], object], success: str | None = None) -> Check:
    try:
        result = call()
    except DeliveryError as error:
        return Check(subject, False, str(error))
    return Check(subject, True, success or str(result))
