import pytest

from tests.client import Client
from tests.pdf.making import FILES


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("made")


@pytest.fixture(scope="package")
def client(folder):
    """One server for the tests that need no policy: warming up the parsers takes longer than any of them."""
    with Client("--root", f"files={FILES}", "--root", f"made={folder}") as started:
        yield started


@pytest.fixture
def saved(folder, request):
    """Save bytes where the server can read them, and give the path."""

    def save(data):
        path = folder / f"{abs(hash(request.node.nodeid))}.pdf"
        path.write_bytes(data)
        return str(path)

    return save
