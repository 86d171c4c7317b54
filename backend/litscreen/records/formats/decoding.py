"""Bytes to text."""

import chardet

from litscreen.records.formats.raw import FormatError, NoExportError, Notice
from litscreen.records.limits import MAX_FILE_BYTES

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "iso-8859-1", "cp1251", "gb18030", "cp932", "cp949"),
)


def decode(data: bytes, notices: list[Notice]) -> str:
    found = chardet.detect(
        data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS, prefer_superset=True
    )
    encoding = found["encoding"] or "utf-8"
    try:
        if encoding.lower().startswith("utf") or data.isascii():
            return data.decode(encoding)
        # Imported here because few files need it.
        from ftfy.badness import is_bad

        text = data.decode(encoding, errors="replace")
        if "\ufffd" in text or is_bad(text):
            # Part of it is UTF-8, and would be garbled. This raises at the part that is not.
            return data.decode("utf-8")
    except UnicodeDecodeError as error:
        if found["encoding"] is None:
            raise NoExportError(
                "it is not a text file. Export the search again, as RIS.",
                f"byte {error.start + 1:,}",
            ) from error
        line = len(error.object[: error.start + 1].splitlines())
        raise FormatError(
            "this line is cut short, or is not in the encoding of the rest. If several exports "
            "were pasted together, give each as a file of its own; or else save it as UTF-8.",
            f"line {line}",
        ) from error
    what = f"read as {encoding}; if accents look wrong, save the file as UTF-8"
    notices.append(Notice("not UTF-8", what))
    return text
