import json
from datetime import UTC, datetime

import pytest

from bot.channels.wecom.crypto import Envelope, ForgeryError
from tests.bot.channels.wecom.support import caller
from tests.fakes import wecom as fake
from tests.support import DATA

_FILE = json.loads((DATA / "wecom-crypto-vectors.json").read_text())
VECTORS = {vector["name"]: vector for vector in _FILE["published"] + _FILE["derived"]}
EACH = pytest.mark.parametrize("vector", VECTORS.values(), ids=list(VECTORS))


def opened(vector, **changes):
    given = vector | changes
    envelope = Envelope(given["token"], given["encoding_aes_key"], given["receive_id"])
    return envelope.open(given["encrypt"], given["msg_signature"], given["timestamp"], given["nonce"])


@EACH
def test_each_vector_decrypts(vector):
    assert opened(vector) == vector["plaintext"]


@EACH
def test_the_fake_encrypts_and_signs_each_vector_byte_for_byte(vector):
    prefix = vector["random_prefix"].encode()
    encrypted = fake.encrypt(vector["plaintext"], vector["receive_id"], vector["encoding_aes_key"], prefix)

    assert encrypted == vector["encrypt"]
    assert fake.sign(vector["timestamp"], vector["nonce"], encrypted, vector["token"]) == vector["msg_signature"]


@EACH
@pytest.mark.parametrize(
    "change", [{"nonce": "1"}, {"timestamp": "1"}, {"token": "x"}, {"msg_signature": "签名"}, {"receive_id": "other"}]
)
def test_any_change_is_a_forgery(vector, change):
    with pytest.raises(ForgeryError):
        opened(vector, **change)


@pytest.mark.parametrize(
    ("name", "interface"),
    [("url_verification", "app"), ("url_verification", "archive"), ("aibot_url_verification", "bot")],
)
def test_verification_returns_the_bare_echo(make_app, clock, name, interface):
    vector, prefix = VECTORS[name], f"GUANJIA_WECOM_{interface.upper()}"
    keys = {f"{prefix}_TOKEN": vector["token"], f"{prefix}_AES_KEY": vector["encoding_aes_key"]}
    http = caller(make_app(**keys, GUANJIA_WECOM_CORP_ID="wx5823bf96d3bd56c7")).http
    clock.now = datetime.fromtimestamp(int(vector["timestamp"]), UTC)
    query = "&".join(f"{key}={vector[key]}" for key in ("msg_signature", "timestamp", "nonce"))

    for echo in (vector["encrypt"], vector.get("echostr_as_sent_in_query", vector["encrypt"])):
        assert http.get(f"/wecom/{interface}?{query}&echostr={echo}").content == vector["plaintext"].encode()
