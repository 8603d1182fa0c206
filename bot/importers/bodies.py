"""What programs add to a message's text: flattened quotes, and stand-ins for pictures and files."""

import re

from rules.messages import Quote

PICTURE, VOICE, VIDEO, FILE, STICKER, LINK = "[图片]", "[语音]", "[视频]", "[文件]", "[表情]", "[链接]"
MEDIA = {
    **dict.fromkeys(("图片", "photo", "image", "picture"), PICTURE),
    **dict.fromkeys(("语音", "voice", "audio"), VOICE),
    **dict.fromkeys(("视频", "小视频", "video"), VIDEO),
    **dict.fromkeys(("文件", "file"), FILE),
    **dict.fromkeys(("表情", "表情包", "sticker", "emotion"), STICKER),
    **dict.fromkeys(("链接", "link"), LINK),
}

_WECOM_OPENING = re.compile(r"\s*(?:这是一条引用/回复消息|This is a quote/reply)[:：]")
_WECOM_RULE = re.compile(r"[”\"」] ?\n{1,2}-{6,} ?(?:\n|$)")
_BARE_RULE = re.compile(r"\n-{6,} ?(?:\n|$)")
_WECHAT_RULE = re.compile(r"」 ?\n{1,2}(?:- ){5,40}- ?(?:\n|$)")
_AUTHOR = re.compile(r"([^:：\n]{1,64})[:：](?!//|(?<=\d.)\d)")
_TAGGED = re.compile(r"[\[【](\w{1,8})(?:: ?(.{1,200})[(（]请在附件中查看[)）])?[\]】] ?(.{0,200})")
_ATTACHED = re.compile(r"(\D{2,3})\d{1,4}[(（]可在附件中查看[)）]")
_MARKDOWN = re.compile(r"!\[([^\]\n]{0,200})\]\(\S{1,2000}\)")


def split_wecom_quote(content: str) -> tuple[str, Quote | None]:
    """The reply and what it quotes, which WeCom flattens into one text. Other text is returned as it is."""
    opening = _WECOM_OPENING.match(content)
    rest = content[opening.end() :] if opening else ""
    # A quote of a reply holds that reply's rule too, so the last one is ours.
    rules = list(_WECOM_RULE.finditer(rest)) or list(_BARE_RULE.finditer(rest))
    if not rules:
        return content, None
    quoted = rest[: rules[-1].start()].strip()
    return rest[rules[-1].end() :].strip(), authored(quoted[1:] if quoted.startswith(("“", '"', "「")) else quoted)


def split_quote(body: str) -> tuple[str, Quote | None]:
    """Like `split_wecom_quote`, for pasted text, which may also hold WeChat's form."""
    if body.startswith("「") and (rule := _WECHAT_RULE.search(body)):
        return body[rule.end() :].strip(), authored(body[1 : rule.start()])
    return split_wecom_quote(body)


def authored(quoted: str) -> Quote:
    """A quote written as `NAME: TEXT`, or as the text alone."""
    if author := _AUTHOR.match(quoted):
        return Quote(plain_media(quoted[author.end() :].strip()), without_company(author[1].strip()))
    return Quote(plain_media(quoted.strip()))


def without_company(name: str) -> str:
    """WeCom shows outsiders as NAME@微信 or NAME@COMPANY. An e-mail address stays whole."""
    if "@" not in name or re.fullmatch(r"[\w.+-]+@[\w-]+\.[\w.-]+", name[:100], re.ASCII):
        return name
    return name.partition("@")[0].strip() or name


def plain_media(text: str) -> str:
    """One spelling for a message that is only a picture or the like, so that different exports agree."""
    if image := _MARKDOWN.fullmatch(text):
        return MEDIA.get(image[1].lower(), PICTURE)
    if attached := _ATTACHED.fullmatch(text):
        return MEDIA.get(attached[1], text)
    tagged = _TAGGED.fullmatch(text)
    if not tagged or not (mark := MEDIA.get(tagged[1].lower())):
        return text
    detail = tagged[2] or tagged[3]
    if not detail or (mark in (PICTURE, VIDEO, STICKER) and re.fullmatch(r"\S+\.[A-Za-z][A-Za-z0-9]{1,3}", detail)):
        return mark
    # 【文件】 before words is more often a heading that someone typed.
    return f"{mark} {detail}" if text.startswith("[") and mark == FILE else text


def marked(mark: str, *details: object) -> str:
    """A stand-in such as [文件], followed by those details that are text."""
    return " ".join([mark, *(detail.strip() for detail in details if isinstance(detail, str) and detail.strip())])
