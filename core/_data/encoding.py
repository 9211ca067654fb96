"""The encoding of a text."""

from .._base.errors import InputError

# Papers are in English. Among all encodings, a few accents and quotes would be too little to tell by.
_LIKELY = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 mac-roman gb18030 cp932 cp1251".split()


def detect_encoding(data: bytes) -> str:
    """Raises `InputError` for bytes that are not text."""
    import chardet

    if (encoding := chardet.detect(data, include_encodings=_LIKELY)["encoding"]) is None:
        raise InputError("a binary file, or text in an encoding that cannot be told. Save text as UTF-8.")
    return "utf-8" if encoding == "ascii" else encoding  # the data is only the start of a file
