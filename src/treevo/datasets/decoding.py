"""From a file's bytes to text."""

import re
import unicodedata

from charset_normalizer import from_bytes

from treevo.datasets.errors import Report

_ENCODINGS = ["ascii", "utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_MESS = 2.5  # the library's limit suits prose, and a table of symbols is far messier


def decode(content: bytes, encoding: str | None, report: Report) -> str:
    """The text, with each line ended by a line feed, and accents in one form."""
    try:
        text = content.decode(encoding) if encoding else _likeliest_text(content, report)
    except LookupError:
        raise report.error(f"encoding={encoding!r} is unknown. Try 'utf-8' or 'cp1252'.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise report.error(
            f"this is not {encoding} text. Correct the line, or name another `encoding`.", line
        ) from None
    if text is None or "\0" in text or re.fullmatch("[^\t-~]+", text):  # no separator or line
        raise report.error(
            "this is not a text file, or it needs an option like encoding='cp1252'. For UTF-8 "
            "with many symbols or a damaged byte, give encoding='utf-8'. Unpack a compressed "
            "file first, and export the table of a PDF as CSV."
        )
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def _likeliest_text(content: bytes, report: Report) -> str | None:
    answer = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=_MESS, preemptive_behaviour=False
    ).best()
    if answer and answer.encoding == "cp1252":
        report.note(
            "it was read as Windows-1252. If letters look wrong, name its encoding, as in "
            "encoding='cp1250'. For UTF-8 with many symbols or a damaged byte, give "
            "encoding='utf-8'."
        )
    return None if answer is None else str(answer)
