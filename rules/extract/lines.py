"""A message as the reader sees it: cut into clauses, with its names and times found."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache

from rules.extract import talk
from rules.extract.clauses import Clause, terms_of
from rules.extract.figures import Figure
from rules.extract.lazy import lazy
from rules.extract.nicknames import Nicknames
from rules.extract.nouns import Nouns, noun_size, nouns_of
from rules.extract.tagging import Word, name_word, shape_of, tag_words, term_word
from rules.extract.words import chatter, dialects, verbs
from rules.members import Roster
from rules.messages import Message
from rules.script import plain
from rules.times import find_times

LONGEST_MESSAGE = 4000
"""In characters. What follows is a pasted document, and is not read."""
LONGEST_CLAUSE = 60
"""In words. A longer run is cut, which bounds the work that any one clause can cause."""

_LIST_MARK = re.compile(
    r"(?:^|(?<=[\s;:。]))(?:\d{1,2}[、)]|\d{1,2}\.(?!\d)|\(\d{1,2}\)|[一二三四五六七八九十]、|[-•·*](?= ))|[①-⑳]",
    re.MULTILINE,
)
_ASIDE = re.compile("（[^（）]{1,40}）$")
"""What a task's wording adds in brackets helps to find it, but does not tell it from another."""
_QUOTED = re.compile("[“「][一-鿿]{2,8}[”」]")
"""A label or a slogan, whose 我 is nobody here."""
_PAUSES = frozenset("啊呗吧呀嘛哦呢")
_FILE = re.compile(r"\[(?:文件|file)\] ?(.*)")


@dataclass(frozen=True, eq=False)
class Line:
    message: Message
    plain: str
    """The text in plain form, with links, pictures and emoji blanked out. Offsets are those of the message."""
    clauses: tuple[Clause, ...]
    file: str | None
    """The name of the file that it sends."""
    link: bool
    joking: bool
    jargon: bool
    """Whether it has a term of the group's glossary."""
    guessed: bool
    """Whether it calls somebody by a name that the roster lacks."""
    _searched: dict[str, bool] = field(default_factory=dict)
    """Every clause asks about the same cues, and a long line must not be searched again for each."""

    @property
    def seq(self) -> int:
        return self.message.seq

    @property
    def author(self) -> int:
        return self.message.author

    @property
    def time(self) -> datetime:
        return self.message.time

    @lazy
    def words(self) -> list[Word]:
        return [word for clause in self.clauses for word in clause.words]

    @lazy
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(clause.terms for clause in self.clauses))

    @lazy
    def figures(self) -> frozenset[Figure]:
        return frozenset(figure for clause in self.clauses[:12] for figure in clause.figures)

    @lazy
    def nouns(self) -> Nouns:
        return nouns_of(clause.words for clause in self.clauses)

    @lazy
    def facts(self) -> frozenset[str]:
        """Its terms and its links."""
        return self.terms | {link.split("//")[-1].rstrip("/") + "/" for link in self.links}

    @property
    def links(self) -> list[str]:
        return talk.LINK.findall(plain(self.message.text))

    @lazy
    def named(self) -> frozenset[int]:
        namings = (word.naming for word in self.words if word.naming)
        return frozenset((*self.message.mentions, *(member.id for naming in namings for member in naming.members)))

    @lazy
    def mentions(self) -> bool:
        """Whether it has an @."""
        return bool(self.message.mentions) or any(word.naming and word.naming.at for word in self.words)

    @lazy
    def asks(self) -> bool:
        return any(clause.asks for clause in self.clauses)

    @lazy
    def bare(self) -> str:
        """The plain text without the names in it."""
        return " ".join(filter(None, ("".join(w.plain for w in c.words if w.tag != "N") for c in self.clauses)))

    @lazy
    def agrees(self) -> bool:
        """Whether it opens with a yes."""
        return talk.opens_with_yes(self.bare) or (not self.bare and talk.is_acknowledgement(self.message.text))

    @lazy
    def private(self) -> bool:
        return self.has(chatter.PRIVATE) and not self.businesslike

    @lazy
    def idle(self) -> bool:
        return not self.jargon and talk.is_small_talk(self.message.text)

    @lazy
    def instructs_bot(self) -> bool:
        return talk.instructs_bot(plain(self.message.text))

    @lazy
    def businesslike(self) -> bool:
        return self.jargon or talk.is_businesslike(self.plain)

    @property
    def punctuated(self) -> str:
        """The text as typed, without the @names that open it, and with commas for the spaces that stand for them."""
        text = re.sub(r"^(?:[@＠]\S{1,20} )+", "", " ".join(self.message.text.split()))
        loose = not (_spaces_out_latin(self.plain) or self.link or self.file)
        return re.sub(r"(?<=[一-鿿]) (?=\w)|(?<=\w) (?=[一-鿿])" if loose else "(?<=[一-鿿]) (?=[一-鿿])", "，", text)

    def before(self, clause: Clause) -> tuple[Clause, ...]:
        """The clause before this one, or none."""
        at = bisect_left(self.clauses, clause.words[0].start, key=lambda other: other.words[0].start)
        return self.clauses[max(0, at - 1) : at]

    def has(self, *cues: re.Pattern[str]) -> bool:
        """Whether it holds any of the cues."""
        for cue in cues:
            if (found := self._searched.get(cue.pattern)) is None:
                found = self._searched[cue.pattern] = cue.search(self.plain) is not None
            if found:
                return True
        return False

    def spell(self, words: Sequence[Word]) -> str:
        """The words as the speaker typed them."""
        text = self.message.text
        parts = []
        for i, word in enumerate(words):
            latin = i and words[i - 1].end < word.start and (words[i - 1].plain[-1] + word.plain[0]).isascii()
            parts.append(" " * bool(latin) + text[word.start : word.end].lstrip("@＠"))
        spelt = "".join(parts).strip()
        unclosed = spelt.count("《") - spelt.count("》")
        return "《" * (unclosed < 0) + spelt + "》" * (unclosed > 0)


class Parser:
    """Makes lines of one group's messages."""

    def __init__(self, roster: Roster, glossary: Sequence[str]) -> None:
        self._roster = roster
        self._nicknames = Nicknames(roster)
        self._words = lru_cache(maxsize=64)(self._tagged)
        self.terms = lru_cache(maxsize=1024)(lambda wording: terms_of(self._words(_ASIDE.sub("", wording))))
        self.size = lru_cache(maxsize=1024)(self._size)
        self.nouns = lru_cache(maxsize=1024)(lambda wording: nouns_of([self._words(_ASIDE.sub("", wording))]))
        terms = sorted({plain(term) for term in glossary if term.strip()}, key=len, reverse=True)
        self._glossary = re.compile("|".join(map(_term_pattern, terms)) or "(?!)")

    def line(self, message: Message) -> Line:
        message = replace(message, text=message.text[:LONGEST_MESSAGE])
        whole = plain(message.text)
        file = _FILE.match(whole)
        text = dialects.standard(talk.without_media(whole))
        marks = {mark.end() for mark in _LIST_MARK.finditer(text)}
        text = _LIST_MARK.sub(lambda mark: "\n" * len(mark.group()), text)
        words = tag_words(text, self._known(message, text))
        return Line(
            message,
            text,
            tuple(_clauses(words, text, message.time, marks)),
            file=message.text[file.start(1) : file.end(1)] if file else None,
            link=talk.LINK.search(whole) is not None,
            joking=chatter.JOKE.search(whole) is not None,
            jargon=self._glossary.search(text) is not None,
            guessed=any(word.naming and not self._roster.find(word.plain) for word in words),
        )

    def aside(self, wording: str) -> frozenset[str]:
        """The terms that a wording adds in brackets, which `terms` leaves out."""
        found = _ASIDE.search(wording)
        return terms_of(self._words(found.group())) if found else frozenset()

    def is_jargon(self, text: str) -> bool:
        return self._glossary.fullmatch(plain(text)) is not None

    def _size(self, wording: str) -> int:
        """How many characters of a task's wording name things, its opening verb aside."""
        words = self._words(wording)
        verb = shape_of(words).find("V")
        return noun_size(words[verb + 1 :] if noun_size(words[:verb]) == 0 else words)

    def _tagged(self, text: str) -> list[Word]:
        """The words of an item's wording."""
        text = dialects.standard(plain(text))
        known = {match.start(): term_word(match.group(), match.start()) for match in self._glossary.finditer(text)}
        known |= {naming.start: name_word(text, naming) for naming in self._roster.find(text)}
        return tag_words(text, known)

    def _known(self, message: Message, text: str) -> dict[int, Word]:
        known = {match.start(): term_word(match.group(), match.start()) for match in self._glossary.finditer(text)}
        known |= {match.start(): term_word(match.group(), match.start()) for match in _QUOTED.finditer(text)}
        for span in find_times(message.text, message.time):
            if text[span.start].strip():
                known[span.start] = Word("T", text[span.start : span.end], span.start, span.end, time=span)
        guessed = (naming for naming in self._nicknames.find(text) if naming.start not in known)
        listed = (naming for form in dict.fromkeys((text, message.text)) for naming in self._roster.find(form))
        for naming in (*guessed, *listed):
            if text[naming.start].strip():
                known[naming.start] = name_word(text, naming)
        return known


def _term_pattern(term: str) -> str:
    return f"(?<![a-z]){re.escape(term)}(?![a-z])" if term.isascii() else re.escape(term)


def _clauses(words: Sequence[Word], text: str, time: datetime, marks: set[int]) -> Iterator[Clause]:
    spaced = _spaces_out_latin(text)
    sentence, listed = 0, False
    run: list[Word] = []
    for i, word in enumerate([*words, Word("|", "\n", len(text), len(text))]):
        following = words[i + 1] if i + 1 < len(words) else None
        if word.tag != "|" or (run and following and _joins(run, word, following, spaced)):
            if word.plain != " ":
                run.append(word)
            continue
        parts = list(_cut_run_on(run)) if run else []
        for part in parts:
            mark = "?" if word.plain == "?" and part is parts[-1] else ""
            yield Clause(part, text[part[0].start : part[-1].end] + mark, time.date(), sentence, listed)
        run = []
        if word.plain in "\n;。!?":
            sentence += 1
            listed = word.end in marks


def _spaces_out_latin(text: str) -> bool:
    """Whether the writer sets Latin words off with spaces. Most use a space as a comma, unless they type commas."""
    latin = "a-z" if re.search("[,。;]", text) else "a-z0-9"
    return not re.search(f"[一-鿿][{latin}]|[{latin}][一-鿿]", text)


def _joins(run: Sequence[Word], mark: Word, after: Word, spaced: bool) -> bool:
    """Whether a punctuation mark or space lies inside a clause."""
    before = run[-1]
    if mark.plain == " ":
        latin = [before.plain[-1].isascii(), after.plain[0].isascii()]
        if after.tag == "N" or before.tag == "N":  # a name is a call, unless the sentence leads up to it
            leading = before if after.tag == "N" else run[max(0, len(run) - 2)]
            return spaced and any(latin) and leading.tag in "GVP" and after.tag != "|" and after.plain[0] != "@"
        return after.tag != "|" and (all(latin) or (spaced and any(latin)))
    if mark.plain in ",×*~-" and before.plain[-1].isdigit() and after.plain[0].isdigit():
        return mark.plain != "," or len(after.plain) == 3  # 18,500
    if mark.plain in "(-—–":
        return after.tag not in "NT|"
    return mark.plain in '、/&+#%¥$)《》“”"「」_'


def _cut_run_on(run: Sequence[Word]) -> Iterator[tuple[Word, ...]]:
    """Voice-typed text has no commas. A new subject, a conjunction or a second time starts a new clause."""
    at = 0
    while at < len(run):
        shape = shape_of(run[at : at + LONGEST_CLAUSE])
        ends = (n for n in range(1, len(shape)) if shape[n] in "JIYNWTDSPLOXQ" or shape[n - 1] in "ZEC")
        length = next(
            (n for n in ends if _breaks(shape[:n], shape[n : n + 3], *run[at + n - 1 : at + n + 1])), len(shape)
        )
        yield tuple(run[at : at + length])
        at += length


def _breaks(before: str, after: str, ending: Word, opening: Word) -> bool:
    last = before[-1]
    if ending.plain in _PAUSES and len(before) > 1 and len(after) > 1 and after[0] not in "ZE|":
        return True
    if opening.plain in ("别", "莫", "要不"):  # a warning or a threat, after the order
        return len(after) > 1 and bool(re.search("[BT].{0,20}V", before))
    if after[0] == "x":  # an order whose object came first has ended, and its reason follows
        ended = last == "E" or ending.plain in ("一遍", "一下")
        return ended and after[:2] == "xx" and len(after) > 2 and bool(re.match("NY?x[xVKR]{2,}T[DM]?V.$", before))
    if after[0] == "N" and after[1:2] in ("B", "Y") and last == "V":
        return bool(re.search("T.{1,4}L?V$", before)) and ending.plain not in verbs.CAUSING | verbs.DELIVERING
    if opening.plain in ("别忘了", "别忘记") and last in "EC":
        return True
    if after[0] == "I" and last == "C" and "Y" in before and len(after) > 2 and ending.plain[-1] in "来好完":
        return True  # 你算出来我好跟老板说
    if after[0] == "O":
        return last in "EC" and after[1:2] in ("D", "M", "H")
    if after[0] not in "JIYNWTDSPL":
        return False
    if after[0] == "J" or (last in "EZ" and len(after) > 1 and len(before) > 1):
        return True
    if after[0] == "T":
        complete = (re.search("T.{0,8}V|VC|XV", before) or (after[1:2] == "M" and "V" in before)) and (
            last != "C" or "X" in before or "B" in before
        )
        return last not in "TMXcDGV" and after[1:2] not in ("K", "") and bool(complete)
    subject = re.match("[IYNW][TMSLBPD]|[IY]V|IRx", after)
    return bool(subject and last not in "GPVNTQKB|" and re.search("[cEX]|[TIYPML]V|VC", before))
