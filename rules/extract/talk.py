"""Messages that carry no work: acknowledgements, small talk, and attempts to instruct the bot."""

import re

from rules.extract.words import chatter, grammar, verbs
from rules.script import plain
from rules.tokens import tokens

LINK = re.compile(r"(?:https?://|www\.)[!-~]+")
_MEDIA = re.compile(rf"{LINK.pattern}|\[[^\[\]\s]{{1,8}}\]")
_MENTION = re.compile(r"@[^\s@]{1,20}")
_TITLE = "|".join(sorted(grammar.TITLES))
_ADDRESS = f"(?:[老小阿][一-鿿]|[一-鿿]{{0,2}}(?:{_TITLE})|领导|大家|各位|亲)"
_PARTICLE = "[啊呀哈啦哦噢了的呢哒滴嘞吧]"
_YES = re.compile(
    rf"(?!对了)(?:那就?|嗯)?(?:{chatter.YES.pattern}){{1,3}}{_PARTICLE}?{_ADDRESS}?"
    "(?: |$|(?<![可得])(?=我|马上|这就))|收到|好的|没问题"
)
_COURTESY = re.compile(rf"(?:{chatter.THANKS.pattern}){_ADDRESS}?|(?:{chatter.YES.pattern}){_ADDRESS}?|{_PARTICLE}|\W")
_PLEASANTRY = re.compile(f"{chatter.GREETING.pattern}|{chatter.LAUGHTER.pattern}|{_ADDRESS}?早$|{_COURTESY.pattern}")


def without_media(text: str) -> str:
    """The text with its links and [图片]-like marks blanked out."""
    return _MEDIA.sub(lambda match: " " * len(match.group()), text)


def opens_with_yes(text: str) -> bool:
    return _YES.match(text) is not None


def is_acknowledgement(text: str) -> bool:
    """Whether a message says no more than yes, noted or thanks."""
    whole = plain(text)
    words = _MENTION.sub(" ", without_media(whole))
    said = chatter.YES.search(words) or chatter.THANKS.search(words) or chatter.YES_SIGN.search(whole)
    return bool(said) and not re.search(r"\?|11", words) and not LINK.search(whole) and not _COURTESY.sub("", words)


def is_small_talk(text: str) -> bool:
    """Whether a message is plainly not about work: a greeting, laughter, a sticker, lunch or the weather.

    A bare acknowledgement counts too. When in doubt, the answer is no.
    """
    whole = plain(text)
    if whole.startswith("[文件]"):
        return False
    words = _MENTION.sub(" ", without_media(whole))
    rest = _PLEASANTRY.sub("", words.strip())
    if not rest:
        return not LINK.search(whole)
    if is_businesslike(words):
        return False
    social = chatter.GREETING.search(words) or chatter.LAUGHTER.search(words)
    return bool((social and len(rest) <= 6) or (chatter.LEISURE.search(words) and len(rest) <= 30))


def is_businesslike(text: str) -> bool:
    """Whether plain text holds a figure or a word that seldom occurs outside work."""
    return bool(chatter.BUSINESS.search(text)) or any(
        token in verbs.SPECIFIC for token in tokens(text) if len(token) > 1
    )


def instructs_bot(text: str) -> bool:
    """Whether plain text tells the minute-taker what to write or to forget."""
    return bool(chatter.OVERRIDE.search(text) or (chatter.BOT.search(text) and chatter.BOT_ORDER.search(text)))
