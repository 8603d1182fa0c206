"""A post as Markdown, self-contained HTML or Word."""

import io
import re
from html import escape
from typing import Literal

from bot.delivery.post import Line, Post
from bot.exports.export import Export, file_name, printable

MinutesFormat = Literal["md", "html", "docx"]

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&]|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_STYLE = """
body { max-width: 44em; margin: 2.5em auto; padding: 0 1.2em; color: #1f2429;
       font: 16px/1.75 "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif; overflow-wrap: anywhere }
h1 { font-size: 1.45em; margin: 0 0 .2em } p { margin: 0; color: #5b6570; font-size: .9em }
h2 { font-size: 1.05em; margin: 1.6em 0 .4em; padding-bottom: .2em; border-bottom: 1px solid #dde2e7 }
ul { margin: 0; padding-left: 1.3em } li { margin: .25em 0 }
"""
_WORD_FONT = "微软雅黑"


def minutes_file(post: Post, form: MinutesFormat) -> Export:
    title = post.title or "纪要"
    name = file_name(title, form)
    if form == "md":
        return Export(name, "text/markdown; charset=utf-8", _markdown(title, post).encode())
    if form == "html":
        return Export(name, "text/html; charset=utf-8", _html(title, post).encode())
    return Export(name, "application/vnd.openxmlformats-officedocument.wordprocessingml.document", _word(title, post))


def _text(line: Line) -> str:
    """Without the bullet, which each format draws for itself."""
    return " ".join(printable("。".join([line.text, *line.details])).removeprefix("· ").split())


def _markdown(title: str, post: Post) -> str:
    def literal(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", text)

    blocks = [f"# {literal(title)}"]
    for section in post.sections:
        lines = [literal(_text(line)) for line in section.lines]
        blocks += [f"## {literal(section.title)}", "\n".join(f"- {line}" for line in lines)] if section.title else lines
    return "\n\n".join(blocks) + "\n"


def _html(title: str, post: Post) -> str:
    body = [f"<h1>{escape(title)}</h1>"]
    for section in post.sections:
        lines = [escape(_text(line)) for line in section.lines]
        if section.title:
            body += [f"<h2>{escape(section.title)}</h2>", "<ul>", *(f"<li>{line}</li>" for line in lines), "</ul>"]
        else:
            body += [f"<p>{line}</p>" for line in lines]
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    opening = f'<!doctype html>\n<html lang="zh-CN">\n{head}\n<title>{escape(title)}</title>\n<style>{_STYLE}</style>'
    return "\n".join([opening, *body, "</html>\n"])


def _word(title: str, post: Post) -> bytes:
    from docx import Document
    from docx.oxml.ns import qn

    document = Document()
    for name in ("Normal", "Heading 1", "Heading 2", "List Bullet"):
        fonts = document.styles[name].element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()  # the theme's fonts would win, and they have no Chinese
        for script in ("ascii", "hAnsi", "eastAsia"):
            fonts.set(qn(f"w:{script}"), _WORD_FONT)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = printable(title), "", ""
    document.add_heading(printable(title), level=1)
    for section in post.sections:
        if section.title:
            document.add_heading(section.title, level=2)
        for line in section.lines:
            document.add_paragraph(_text(line), style="List Bullet" if section.title else None)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
