"""Administrators, their passwords, and signing in."""

import hashlib
import hmac
import re
import secrets
import sys
import threading
import unicodedata
from datetime import timedelta

from bot.app import App
from bot.errors import UserError
from storage import console, shared

FIRST_NAME = "admin"
MIN_PASSWORD, MAX_PASSWORD = 10, 200
SIGNED_IN_FOR = timedelta(days=14)
WINDOW = timedelta(minutes=10)
TRIES_BY_ADDRESS = 10
TRIES_BY_NAME = 50
"""Higher, so that a stranger at one address cannot lock an administrator out."""
_COST = (2**14, 8, 5)
_NAME = re.compile(r"[\w.@-]{1,64}")
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is misread
_hashing = threading.Semaphore(2)  # each hash takes 16 MB and a core


class ThrottledError(Exception):
    def __init__(self, wait: timedelta) -> None:
        super().__init__()
        self.wait = wait


def new_password() -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(4))


def hashed(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise UserError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD} characters")
    return _hash(password, secrets.token_hex(16), *_COST)


def _hash(password: str, salt: str, n: int, r: int, p: int) -> str:
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")  # an input method may type full-width
    with _hashing:
        key = hashlib.scrypt(typed, salt=salt.encode(), n=n, r=r, p=p, dklen=32)
    return f"scrypt${n}${r}${p}${salt}${key.hex()}"


def _matches(password: str, stored: str) -> bool:
    _, n, r, p, salt, _ = stored.split("$")
    return hmac.compare_digest(_hash(password, salt, int(n), int(r), int(p)), stored)


def plain_name(name: str) -> str:
    """Phones capitalise the first letter."""
    return unicodedata.normalize("NFKC", name).strip().lower()


def names(app: App) -> list[str]:
    with app.db.read() as session:
        return console.names(session)


def add(app: App, name: str, password: str) -> None:
    if not _NAME.fullmatch(name):
        raise UserError("A name has 1 to 64 letters, digits or Chinese characters, and may hold . _ - @")
    password_hash = hashed(password)
    with app.db.write() as session:
        if not console.add(session, name, password_hash):
            raise UserError(f"There is an administrator {name!r} already")


def set_password(app: App, name: str, password: str) -> None:
    password_hash = hashed(password)
    with app.db.write() as session:
        if not console.set_password(session, name, password_hash):
            raise _unknown(name)
        console.forget_attempts(session, _by_name(name))


def remove(app: App, name: str) -> None:
    with app.db.write() as session:
        everyone = console.names(session, lock=True)
        if name not in everyone:
            raise _unknown(name)
        if len(everyone) == 1:
            raise UserError(f"{name!r} is the only administrator: add another first")
        console.remove(session, name)


def _unknown(name: str) -> UserError:
    return UserError(f"There is no administrator {name!r}. `guanjia console list` shows those there are.")


def first_start(app: App) -> None:
    """Make the first credential. It bypasses the logger, whose records are often sent elsewhere."""
    if names(app):
        return
    password = new_password()
    password_hash = hashed(password)
    with app.db.write() as session:
        ours = console.add(session, FIRST_NAME, password_hash)
    if ours:
        print(
            f"Sign in to the console at /console/ with\n  name:     {FIRST_NAME}\n  password: {password}\n"
            "This is shown once. `guanjia console password` makes a new one.",
            file=sys.stderr,
            flush=True,
        )


def sign_in(app: App, name: str, password: str, address: str) -> str | None:
    """The token for the cookie, or None if the name or the password is wrong. Raises ThrottledError."""
    name, by_address = plain_name(name), f"sign-in:from:{address}"
    with app.db.write() as session:
        wait = shared.spend(session, by_address, app.clock(), TRIES_BY_ADDRESS, WINDOW)
        wait = wait or shared.spend(session, _by_name(name), app.clock(), TRIES_BY_NAME, WINDOW)
        known = console.named(session, name)
    if wait:
        raise ThrottledError(wait)
    if known is None:
        _hash(password, "", *_COST)  # or the time taken would tell which names exist
        return None
    if not _matches(password, known.password_hash):
        return None
    token = secrets.token_urlsafe(32)
    with app.db.write() as session:
        current = console.named(session, name, lock=True)
        if current is None or current.password_hash != known.password_hash:  # reset while we were hashing
            return None
        console.forget_attempts(session, by_address)
        console.sign_in(session, current.id, _digest(token), app.clock(), app.clock() + SIGNED_IN_FOR)
    return token


def signed_in(app: App, token: str) -> str | None:
    with app.db.read() as session:
        return console.signed_in(session, _digest(token), app.clock())


def sign_out(app: App, token: str) -> None:
    with app.db.write() as session:
        console.sign_out(session, _digest(token))


def form_token(cookie: str) -> str:
    """What a form must carry. Another site can have the cookie sent, but cannot read it."""
    return _digest(f"form {cookie}")


def _by_name(name: str) -> str:
    return f"sign-in:as:{_digest(name)}"  # people type passwords into the name field


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
