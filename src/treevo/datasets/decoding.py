"""From a file's bytes to text."""

import math
import re
import unicodedata

from charset_normalizer import from_bytes

from treevo.datasets.errors import Report

_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"]  # best first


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
    if text is None or "\0" in text:
        raise report.error(
            "this is not a text file, or it needs an option like encoding='cp1250'. If it is "
            "UTF-8 with a damaged byte, encoding='utf-8' will show the line. Unpack a compressed "
            "file first, and export the table of a PDF as CSV."
        )
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def _likeliest_text(content: bytes, report: Report) -> str | None:
    # The library ranks for prose, and takes about one UTF-8 table in a hundred for something else.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    for reading in sorted(readings, key=lambda each: _ENCODINGS.index(each.encoding)):
        text = str(reading)
        has_lines = re.search("[\r\n]", text) and re.search("[\t -~]", text)
        if "\0" not in text and (has_lines or text.isascii()):
            if reading.encoding == "cp1252":
                report.note(
                    "it is not UTF-8, so it was read as Windows-1252. If letters look wrong, name "
                    "its encoding, as in encoding='cp1250'. It may also be UTF-8 with a damaged "
                    "byte, whose line encoding='utf-8' will show."
                )
            return text
    return None
