"""From a file's bytes to text."""

import codecs
import re
import unicodedata

from treevo.datasets.errors import Report

_MARKS = {  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook. Save it as xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it first",
    b"%PDF": "a PDF. Export the table as CSV",
}


def decode(content: bytes, encoding: str | None, report: Report) -> str:
    """The text, with each line ended by a line feed, and accents in one form."""
    for start, advice in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise report.error(f"the file is {advice}.")
    encoding = encoding or _guess(content, report)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise report.error(f"encoding={encoding!r} is unknown. Try 'utf-8' or 'cp1252'.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise report.error(
            f"this is not {encoding} text. Name its encoding, as in encoding='cp1250'.", line
        ) from None
    if "\0" in text:
        raise report.error("this is not a text file, or it needs an option like encoding='utf-16'.")
    text = text.replace("\ufeff", "").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def _guess(content: bytes, report: Report) -> str:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    start = content[:4096]
    if start.count(0) > len(start) / 4:  # in UTF-16, every other byte of a Latin letter is zero
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        content.decode()
    except UnicodeDecodeError:
        # UTF-8 with a damaged byte must fail, not turn all its accents into other letters.
        if not re.search(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]", content):
            report.note(
                "it is not UTF-8, so it was read as Windows-1252. If letters look wrong, name "
                "its encoding, as in encoding='cp1250'."
            )
            return "cp1252"
    return "utf-8"
