"""Where treevo's own files are, and how any file is written."""

import hashlib
import os
import uuid
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def project_root() -> Path:
    """The folder with the Snakefile, notebooks and configs: in the wheel, or else the checkout."""
    packaged = PACKAGE / "project"
    return packaged if packaged.is_dir() else PACKAGE.parents[1]


@cache
def source_digest(*parts: str) -> str:
    """A digest of the named files and folders of the package, the same wherever it is installed."""
    digest = hashlib.sha256()
    for part in (PACKAGE / part for part in parts):
        for path in sorted(part.rglob("*.py")) if part.is_dir() else [part]:
            digest.update(path.relative_to(PACKAGE).as_posix().encode())
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that it is whole or absent, even after a crash or on a full disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        partial.unlink(missing_ok=True)
