"""Getting a verified copy of one of the ten data sets."""

import hashlib
import json
import os
import socket
import tempfile
import threading
import time
import warnings
from collections.abc import Iterable
from contextlib import suppress
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from treevo.datasets.errors import FetchError, TableError, TableWarning
from treevo.datasets.sources import SOURCES, Source
from treevo.files import write_whole

RETRY_PAUSES = (0.25, 0.75, 2.0)  # seconds, as are the next three
TIMEOUT = 10.0  # of silence, in one attempt to download
PATIENCE = 8.0  # of `unobtainable`, for all names together
HEAD_START = 1.0  # of the pinned address, so that OpenML is not asked without need
_MAX_REPLY_BYTES = 10_000_000  # the largest of the ten has 65 kB


def fetch(name: str, cache: Path) -> Path:
    """Leave a verified `<cache>/<name>.arff`, and return its path. No file is ever replaced.

    It comes from the folder TREEVO_DATA, else the cache, else the pinned address, else OpenML.
    """
    source, cached = _source(name), cache / f"{name}.arff"
    content = _at_hand(source, cache)
    if not cached.exists():
        write_whole(cached, content or _download_verified(source))
    return cached


def unobtainable(names: Iterable[str], cache: Path) -> list[str]:
    """Those that are not in TREEVO_DATA, not cached, and not served within PATIENCE seconds.

    Nothing is written. A wrong file is an error, and no reason to do without the data set.
    """
    absent = [source for source in map(_source, names) if not _at_hand(source, cache)]
    if _offline():
        return [source.name for source in absent]
    served = {source.name: threading.Event() for source in absent}
    # No timeout reaches into a DNS look-up, so the probes are threads that can be abandoned.
    probes = [
        threading.Thread(target=_probe, args=(source, url, served[source.name]), daemon=True)
        for source in absent
        for url in (source.url, source.openml_url)
    ]
    deadline = time.monotonic() + PATIENCE
    for probe in probes:
        probe.start()
    while time.monotonic() < deadline and any(probe.is_alive() for probe in probes):
        if all(event.is_set() for event in served.values()):
            break
        time.sleep(0.02)
    return [name for name, event in served.items() if not event.is_set()]


def table_digest(path: Path) -> str:
    """SHA-256 of a table's names, categories and cells, however its file is laid out."""
    from treevo.datasets.reading import read_table  # pandas is slow to import

    with warnings.catch_warnings(action="ignore", category=TableWarning):
        X, y = read_table(path)
    columns = [
        [name, cells.cat.categories.tolist(), cells.cat.codes.tolist()]
        if cells.dtype == "category"
        else [name, None, cells.astype(float).tolist()]
        for name, cells in [*X.items(), (y.name, y)]
    ]
    return hashlib.sha256(json.dumps(columns).encode()).hexdigest()


def _source(name: str) -> Source:
    if name not in SOURCES:
        raise FetchError(f"{name!r} is not one of the ten data sets: {', '.join(SOURCES)}.")
    return SOURCES[name]


def _offline() -> bool:
    return os.environ.get("TREEVO_OFFLINE", "").lower() not in ("", "0", "false", "no")


def _at_hand(source: Source, cache: Path) -> bytes | None:
    """The file in TREEVO_DATA or the cache. Only the cache may hold OpenML's other layout."""
    folder, name = os.environ.get("TREEVO_DATA", ""), f"{source.name}.arff"
    supplied = _verified(Path(folder).expanduser() / name, source, cached=False) if folder else None
    cached = _verified(cache / name, source, cached=True)
    return supplied or cached


def _verified(path: Path, source: Source, cached: bool) -> bytes | None:
    if not path.exists():
        return None
    try:
        content = path.read_bytes()
    except OSError as error:
        raise FetchError(f"{path} cannot be read: {error.strerror}.") from None
    if _sha256(content) == source.sha256 or (cached and _same_table(content, source)):
        return content
    advice = "delete it, and it will be fetched again" if cached else "take it out of TREEVO_DATA"
    raise FetchError(
        f"{path} is not the data set {source.name!r}: its SHA-256 checksum is {_sha256(content)}, "
        f"not {source.sha256}. The file was left as it is: {advice}. "
        "To study a table of your own, list it under `datasets` as {path: ...}."
    )


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _same_table(content: bytes, source: Source) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "copy.arff")
        path.write_bytes(content)
        try:
            return table_digest(path) == source.table_digest
        except TableError:
            return False


def _download_verified(source: Source) -> bytes:
    advice = f"Put {source.name}.arff in a folder, and name that folder in TREEVO_DATA."
    if _offline():
        raise FetchError(f"{source.name!r} needs a download, but TREEVO_OFFLINE is set. {advice}")
    failures = []
    for url in (source.url, source.openml_url):
        try:
            content = _download(url, TIMEOUT)
        except FetchError as error:
            failures.append(str(error))
            continue
        if _sha256(content) == source.sha256:
            return content
        if url == source.url:
            fault = f"its SHA-256 checksum is {_sha256(content)}, not {source.sha256}"
        elif _same_table(content, source):
            return content
        else:
            fault = "the checksum of its table is wrong"
        raise FetchError(
            f"{url} did not send the data set {source.name!r}: {fault}. Nothing was saved. "
            f"A proxy or a log-in page may have answered instead. {advice}"
        )
    raise FetchError(f"{source.name!r} could not be downloaded. {' '.join(failures)} {advice}")


def _probe(source: Source, url: str, served: threading.Event) -> None:
    if url == source.url or not served.wait(HEAD_START):
        with suppress(FetchError):
            _download(url, PATIENCE)
            served.set()


def _download(url: str, timeout: float) -> bytes:
    """The whole reply, asking again after a fault that may pass."""
    pauses = iter(RETRY_PAUSES)
    while True:
        try:
            with urlopen(Request(url, headers={"User-Agent": "treevo"}), timeout=timeout) as reply:
                content: bytes = reply.read(_MAX_REPLY_BYTES)
                if reply.length and len(content) < _MAX_REPLY_BYTES:
                    raise IncompleteRead(content, reply.length)
                return content
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError):
                error.close()
            if _is_lasting(error) or (pause := next(pauses, None)) is None:
                raise FetchError(f"{url}: {error}.") from None
            time.sleep(pause)


def _is_lasting(error: Exception) -> bool:
    if isinstance(error, HTTPError):
        return error.code < 500 and error.code not in (408, 429)
    return isinstance(getattr(error, "reason", None), socket.gaierror | ConnectionRefusedError)
