"""The fragments, models and queries that a command is given."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator

from exact.errors import AmbiguityError, ExactError, ParseError, UnknownNameError
from exact.fragment.language import Fragment
from exact.probability.model import Model
from exact.text import decoded, is_notation, read_file
from exact.ttr.terms import Term


def fragment_of(options: Namespace) -> Fragment:
    papers = not options.no_english
    fragment = Fragment.wide() if options.wide else Fragment.parse("", english=papers)
    for path in options.fragment:
        fragment = fragment.extended(read_file(path), file=path)
    return fragment


def query_of(
    text: str, fragment: Fragment, read: Callable[[str], object], chosen: Iterator[int]
) -> Term | str:
    """A sentence's meaning; or the text itself, if it is notation that can be `read`."""
    if is_notation(text):
        return text
    try:
        return fragment.meaning(text)
    except AmbiguityError as error:
        if (reading := next(chosen, None)) is not None:
            return fragment.readings(text)[reading].type
        error.hint = "choose with --reading N, once for each ambiguous sentence, the query first"
        raise
    except (ParseError, UnknownNameError) as complaint:
        try:
            read(text)
        except ExactError as error:
            raise (
                complaint if isinstance(error, ParseError) or " " in text.strip() else error
            ) from None
        return text


def model_of(path: str) -> Model:
    if path != "-":
        return Model.load(path)
    return Model.parse(decoded(sys.stdin.buffer.read(), "standard input"), "standard input")
