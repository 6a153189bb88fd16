import hashlib
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from treevo.datasets import fetching
from treevo.datasets.errors import FetchError
from treevo.datasets.fetching import fetch, table_digest, unobtainable
from treevo.datasets.sources import SOURCES

GOOD = b"@relation r\r\n@attribute x real\r\n@attribute y {a,b}\r\n@data\r\n1,a\r\n2,b\r\n"
SAME_TABLE = b"% another edition\n" + GOOD.replace(b"\r", b"").replace(b"1,a", b"1.0,'a'")
WRONG = GOOD.replace(b"2,b", b"3,b")


class Handler(BaseHTTPRequestHandler):
    """Gives the next reply listed for a path, and the last one for ever."""

    def do_GET(self):
        self.server.asked.append(self.path)
        replies = self.server.replies[self.path]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply == "silence":
            self.server.finished.wait()
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send_response(200)
            self.send_header("Content-Length", len(GOOD if reply == "cut off" else reply))
            self.end_headers()
            self.wfile.write(GOOD[:-5] if reply == "cut off" else reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Makes `demo` the only source, with both its addresses on loopback."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.finished = [], threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    (tmp_path / "good.arff").write_bytes(GOOD)
    source = replace(
        SOURCES["iris"],
        name="demo",
        sha256=hashlib.sha256(GOOD).hexdigest(),
        table_digest=table_digest(tmp_path / "good.arff"),
        url=f"http://127.0.0.1:{server.server_port}/pinned",
        openml_url=f"http://127.0.0.1:{server.server_port}/openml",
    )
    monkeypatch.setattr(fetching, "SOURCES", {"demo": source})
    monkeypatch.setattr(fetching, "RETRY_PAUSES", (0, 0, 0))
    monkeypatch.setattr(fetching, "HEAD_START", 0)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("TREEVO_OFFLINE")
    monkeypatch.delenv("TREEVO_DATA", raising=False)

    def serve(pinned, openml=(404,)):
        server.replies = {"/pinned": list(pinned), "/openml": list(openml)}
        return server.asked

    yield serve
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def supplied(tmp_path, serve, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.setenv("TREEVO_DATA", str(tmp_path / "mine"))
    return tmp_path / "mine" / "demo.arff"


@pytest.mark.parametrize(
    ("pinned", "openml", "content", "requests"),
    [
        ([GOOD], [404], GOOD, 1),
        ([503, 429, GOOD], [404], GOOD, 3),
        (["cut off", GOOD], [404], GOOD, 2),
        ([404], [SAME_TABLE], SAME_TABLE, 2),
        ([503], [503, SAME_TABLE], SAME_TABLE, 6),
    ],
)
def test_a_download_is_retried_verified_and_cached(serve, cache, pinned, openml, content, requests):
    asked = serve(pinned, openml)
    for _ in range(2):
        assert fetch("demo", cache) == cache / "demo.arff"
        assert [path.read_bytes() for path in cache.iterdir()] == [content]
        assert len(asked) == requests


@pytest.mark.parametrize(
    ("pinned", "openml", "message"),
    [
        ([WRONG], [GOOD], "pinned.*checksum"),
        ([404], [WRONG], "openml.*checksum"),
        ([404], [b"<html>Log in</html>"], "openml.*checksum"),
        ([404], [404], "404.*404.*TREEVO_DATA"),
        (["cut off"], ["cut off"], "could not be downloaded"),
    ],
)
def test_a_failed_download_leaves_nothing(serve, cache, pinned, openml, message):
    serve(pinned, openml)
    with pytest.raises(FetchError, match=message):
        fetch("demo", cache)
    assert not cache.exists()


@pytest.mark.parametrize(
    ("pinned", "openml", "expected"),
    [
        ([GOOD], [404], []),
        ([503, GOOD], [404], []),
        (["silence"], [SAME_TABLE], []),
        ([WRONG], [404], []),
        ([404], [503], ["demo"]),
        (["cut off"], [404], ["demo"]),
    ],
)
def test_obtainable_means_that_some_address_sends_a_whole_reply(
    serve, cache, pinned, openml, expected
):
    serve(pinned, openml)
    assert unobtainable(["demo"], cache) == expected
    assert not cache.exists()


def test_a_silent_server_is_given_up(serve, cache, monkeypatch):
    serve(["silence"], ["silence"])
    monkeypatch.setattr(fetching, "PATIENCE", 0.1)
    monkeypatch.setattr(fetching, "TIMEOUT", 0.02)
    assert unobtainable(["demo"], cache) == ["demo"]
    with pytest.raises(FetchError, match="timed out"):
        fetch("demo", cache)


def test_a_hanging_look_up_is_given_up(serve, cache, monkeypatch):
    released = threading.Event()

    def hang(*_):
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    monkeypatch.setattr(fetching, "PATIENCE", 0.1)
    assert unobtainable(["demo"], cache) == ["demo"]
    released.set()


def test_offline_asks_nobody(serve, cache, monkeypatch):
    asked = serve([GOOD])
    monkeypatch.setenv("TREEVO_OFFLINE", "1")
    assert unobtainable(["demo"], cache) == ["demo"]
    with pytest.raises(FetchError, match="TREEVO_OFFLINE"):
        fetch("demo", cache)
    assert asked == []


def test_a_supplied_file_is_used_first(serve, cache, supplied):
    asked = serve([GOOD])
    supplied.write_bytes(GOOD)
    assert unobtainable(["demo"], cache) == []
    assert fetch("demo", cache).read_bytes() == GOOD
    assert asked == []


def test_a_supplied_file_must_match_byte_for_byte(cache, supplied):
    supplied.write_bytes(SAME_TABLE)
    with pytest.raises(FetchError, match="checksum"):
        fetch("demo", cache)


def test_a_download_never_goes_into_the_supplied_folder(serve, cache, supplied):
    serve([GOOD])
    assert fetch("demo", cache).read_bytes() == GOOD
    assert not supplied.exists()


@pytest.mark.parametrize("content", [WRONG, GOOD[:-5], b"", GOOD.replace(b"{a,b}", b"{b,a}")])
@pytest.mark.parametrize("in_cache", [True, False])
def test_a_wrong_file_is_an_error_and_stays(serve, cache, supplied, content, in_cache):
    asked = serve([GOOD])
    cache.mkdir()
    path = cache / "demo.arff" if in_cache else supplied
    path.write_bytes(content)
    message = "checksum.*" + ("delete" if in_cache else "TREEVO_DATA")
    with pytest.raises(FetchError, match=message):
        unobtainable(["demo"], cache)
    with pytest.raises(FetchError, match=message):
        fetch("demo", cache)
    assert (path.read_bytes(), asked) == (content, [])


def test_an_unknown_name_is_refused(cache):
    with pytest.raises(FetchError, match="not one of the ten"):
        fetch("../iris", cache)


@pytest.mark.parametrize("name", SOURCES)
def test_the_listed_digests_are_those_of_the_real_files(uci, cache, name):
    assert table_digest(fetch(name, cache)) == SOURCES[name].table_digest


def test_planning_a_study_loads_no_heavy_library():
    code = (
        "import sys, treevo.datasets.fetching, treevo.datasets.builtin;"
        "print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
