"""Text as people type and save it: cleaning, quoting, statements and files."""

from __future__ import annotations

import json
import os
import re
import shutil
import unicodedata
import uuid
from collections.abc import Iterator
from pathlib import Path

from exact.errors import ExactError, ParseError, Place, quoted

FilePath = str | os.PathLike[str]

_PLAIN = {
    " ": "\t\v\f\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000",
    "-": "\u2212\u2010\u2011\u2012\u2013",
    "'": "\u2018\u2019\u02bc\u00b4\u2032",
    '"': "\u201c\u201d\u201e",
    "": "\ufeff\u200b\u00ad\u2060\u200e\u200f",
}
_TRANSLATION = {ord(char): plain for plain, chars in _PLAIN.items() for char in chars}

# Python's \w leaves out the combining marks with which many scripts write vowels.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0900-\u0963"
    "\u0981-\u0dff\u0e31-\u0eff\u0f71-\u0fbc\u102b-\u103e\u17b4-\u17d3\u200c\u200d"
)
LETTER = rf"[\w{_MARKS}]"
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_BEFORE_COMMENT = re.compile(rf'(?:[^#"]+|{_STRING}|")*')


def cleaned(text: object) -> str:
    """One form for line ends, spaces, dashes, quotes and accents."""
    if not isinstance(text, str):
        raise ExactError(f"expected text, not {type(text).__name__}", "pass a string")
    return re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text)).translate(_TRANSLATION)


def in_quotes(name: str) -> str:
    """A name between double quotes, escaped so that `cleaned` leaves it as it is."""
    return json.dumps(name, ensure_ascii=cleaned(name) != name or not name.isprintable())


def unquoted(token: str) -> str:
    if not token.startswith('"'):
        return str(token)
    try:
        return str(json.loads(token))
    except ValueError:
        raise ParseError(f"bad escape in {token}", r"write a backslash as \\") from None


def statements(text: str, file: str = "", continued: str = "[,") -> Iterator[Place]:
    """The statements of a file, without comments. One goes on after a `continued` character."""
    pending: list[str] = []
    lines = cleaned(text).split("\n")
    for number, line in enumerate(lines, 1):
        if "#" in line and (code := _BEFORE_COMMENT.match(line)):
            line = code[0]
        if line := line.rstrip():
            pending.append(line)
        if pending and (not line or line[-1] not in continued or number == len(lines)):
            yield Place("\n".join(pending), 0, number - len(pending) + bool(line), file)
            pending = []


def decoded(content: bytes, name: object) -> str:
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"{quoted(name, 200)} is not UTF-8 text (line {line})"
        raise ParseError(message, "save it again as UTF-8") from None


def _path_error(verb: str, path: object, error: Exception) -> ExactError:
    if isinstance(error, TypeError):
        return ExactError(f"cannot {verb} {quoted(path)}: it is not a path", "pass a file's name")
    reason = getattr(error, "strerror", None) or error
    return ExactError(f"cannot {verb} {quoted(path, 200)}: {reason}", "check the path")


def read_file(path: FilePath) -> str:
    try:
        return decoded(Path(path).read_bytes(), path)
    except (OSError, TypeError, ValueError) as error:
        raise _path_error("read", path, error) from None


def write_file(path: FilePath, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    try:
        target = Path(path).resolve()
        # Replacing would succeed where writing should not: on a device, or a protected file.
        if os.fspath(path).endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
            raise OSError("it is a folder or a device, not a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise OSError("it is read-only")
        _replace(target, text)
    except (OSError, TypeError, ValueError, RuntimeError) as error:  # the last: a loop of links
        raise _path_error("write", path, error) from None


def _replace(target: Path, text: str) -> None:
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("x", encoding="utf-8", newline="") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def is_notation(text: str) -> bool:
    """Whether some text has a sign that no sentence has."""
    return bool(re.search(r"\w\(|->|[\[:|∧∨¬→]", text))
