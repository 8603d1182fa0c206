import shutil

import pytest

from bot.channels.wecom.archive.reader import Reader
from tests.fakes.wecom import FakeWeCom
from tests.fakes.wecom_archive import FakeArchive, compile_library
from tests.fakes.wecom_socket import FakeSocket


@pytest.fixture
def wecom(clock):
    with FakeWeCom(clock) as fake:
        yield fake


@pytest.fixture
def socket(clock):
    with FakeSocket(clock) as fake:
        yield fake


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("the fake archive library needs a C compiler")
    return compile_library(tmp_path_factory.mktemp("sdk"))


@pytest.fixture
def archive(library, tmp_path, clock, wecom):
    with FakeArchive(library, tmp_path, clock) as fake:
        fake.env["GUANJIA_WECOM_BASE_URL"] = wecom.url
        yield fake


@pytest.fixture
def make_reader(make_app, archive):
    """An application with the archive and further settings, and its reader."""
    readers = []

    def make(**environment):
        app = make_app(**archive.env | environment)
        readers.append(Reader(app))
        return app, readers[-1]

    yield make
    for reader in readers:
        reader.close()
