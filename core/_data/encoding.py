"""The encoding of a text."""

from .._base.errors import InputError

# Papers are in English. Among all encodings, a few accents and quotes would be too little to tell by.
_LIKELY = [
    "utf_8",
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "cp1252",
    "mac_roman",
    "gb18030",
    "shift_jis",
    "cp1251",
]


def detect_encoding(data: bytes) -> str:
    """Raises `InputError` for bytes that are not text."""
    import charset_normalizer

    best = charset_normalizer.from_bytes(data, cp_isolation=_LIKELY, preemptive_behaviour=False).best()
    if best is None:
        raise InputError("a binary file, or text in an encoding that cannot be told. Save text as UTF-8.")
    return best.encoding
