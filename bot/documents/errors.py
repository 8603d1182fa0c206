"""Why a document was refused: in English for the command line, and in Chinese for the console and the chat."""

from bot.errors import BilingualError, UserError

MAX_BYTES = 20 * 2**20
MAX_CHARS = 1_000_000
MAX_PAGES = 500


class DocumentError(BilingualError, UserError):
    """The document cannot be used."""


def oversized() -> DocumentError:
    limit = MAX_BYTES // 2**20
    return DocumentError(
        f"The file is too large: the limit is {limit} MB. Split it, or take its pictures out.",
        f"文件太大，超过了{limit} MB，请拆开或去掉图片后再发。",
    )


def too_long() -> DocumentError:
    return DocumentError(
        f"The document is too large: the limits are {MAX_CHARS:,} characters and {MAX_PAGES} pages. Split it.",
        f"内容太多，超过了{MAX_CHARS // 10_000}万字或{MAX_PAGES}页，请拆开后再发。",
    )


def swollen() -> DocumentError:
    return DocumentError(
        "The file is too large once unpacked. Split it, or save its text alone.",
        "文件解压后太大，请拆开，或者只保留文字后再发。",
    )


def encrypted() -> DocumentError:
    return DocumentError(
        "The file is encrypted. Save a copy without the password.", "文件加密了，请另存一份不带密码的再发。"
    )


def scanned() -> DocumentError:
    return DocumentError(
        "The file is a scanned image with no text in it. Use the original, or run OCR on it first.",
        "这是扫描件或图片，里面没有可读的文字。请发原始文档，或者先做文字识别（OCR）。",
    )


def garbled() -> DocumentError:
    return DocumentError(
        "The PDF's fonts do not say which characters they draw. Use the original, or run OCR on it first.",
        "这份PDF的文字提取出来是乱码。请发原始文档，或者先做文字识别（OCR）。",
    )


def broken(kind: str) -> DocumentError:
    return DocumentError(
        f"The {kind} file is damaged or incomplete. Save or download it again.",
        f"这个{kind}文件已损坏或不完整，请重新保存或下载后再发。",
    )


def outdated() -> DocumentError:
    return DocumentError(
        "The file is in an old Office format (.doc, .xls, .wps or RTF). Save it as .docx or .xlsx.",
        "这是旧版Office格式（.doc、.xls、.wps或RTF），请另存为.docx或.xlsx后再发。",
    )


def unsupported() -> DocumentError:
    return DocumentError(
        "The file is damaged or of an unsupported kind. Give Markdown, text, Word (.docx), PDF or Excel (.xlsx).",
        "文件已损坏，或者格式不支持。能读的有Word（.docx）、PDF、Excel（.xlsx）、Markdown和纯文本。",
    )


def empty() -> DocumentError:
    return DocumentError("The file is empty: it holds no text.", "文件是空的，里面没有文字。")
