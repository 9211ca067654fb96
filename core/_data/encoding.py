"""Find the encoding of text from its first bytes."""

import codecs

from .._base.errors import InputError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_CONTROLS = bytes([0, *range(1, 8), *range(14, 26), *range(28, 32)])

# Stray bytes in UTF-8 nearly always come from text pasted out of a Windows program.
STRAY_BYTES = "toolkit-windows-1252"


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    stray = bytes(error.object[error.start : error.end])
    return stray.decode("cp1252", "replace") if error.encoding.startswith("utf-8") else "\ufffd", error.end


codecs.register_error(STRAY_BYTES, _as_windows)


def detect_encoding(head: bytes) -> str:
    """Raises `InputError` for bytes that are not text."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head[start::2].count(0) > len(head) / 3 and head[1 - start :: 2].count(0) < len(head) / 50:
            return encoding
    if len(head) - len(head.translate(None, _CONTROLS)) > len(head) / 50:
        raise InputError("a binary file, in no format that can be read.")
    high = sum(byte > 127 for byte in head)
    if head[:-4].decode("utf-8", "replace").count("\ufffd") <= high / 4:
        return "utf-8"
    if high < len(head) / 10:
        # English with a few accents, dashes and quotes is too little for a statistical guess.
        mac_quotes = sum(head.count(pair) for pair in (b"\xd5s", b" \xd2", b"\xd3 ", b"\x8e"))
        return "mac-roman" if mac_quotes > high / 4 else "cp1252"
    import charset_normalizer

    best = charset_normalizer.from_bytes(head).best()
    if best is None:
        raise InputError("its text encoding cannot be told. Save it as UTF-8.")
    return best.encoding
