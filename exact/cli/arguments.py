"""The commands' options and help."""

from __future__ import annotations

import argparse

from exact import __version__


def _limit(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), int(value.replace(",", ""))
    except ValueError:
        raise argparse.ArgumentTypeError("write NAME=NUMBER, such as steps=10000000") from None


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="exact",
        description="Exact probabilistic semantics (TTR) and pragmatics (RSA). "
        "Start with: exact demo",
    )
    top.add_argument("--version", action="version", version=f"exact {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, formats: tuple[str, ...] = ("json", "latex", "xelatex")
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(format="text")
        group = sub.add_mutually_exclusive_group() if formats else sub
        for kind in formats:
            group.add_argument(
                f"--{kind}", dest="format", action="store_const", const=kind, help=f"write {kind}"
            )
        sub.add_argument(
            "--limit",
            type=_limit,
            action="append",
            default=[],
            metavar="NAME=N",
            help="change a limit",
        )
        return sub

    command("demo", "show a derivation, a probability and the projection model", ())

    parse = command("parse", "show each reading of a sentence: tree, steps and type")
    parse.add_argument("sentence", nargs="+")
    parse.add_argument("--category", default="S", help="parse another kind of phrase, such as NP")
    parse.add_argument(
        "--readings", type=int, default=20, metavar="N", help="show at most N (default 20)"
    )

    p = command("p", "the probability of a sentence, type or judgement in a model")
    p.add_argument("query", help="such as 'Kim smiles' or 's1 : smile(kim)'")
    p.add_argument("model", help="a model file, or - for standard input")
    p.add_argument(
        "--given", action="append", default=[], metavar="QUERY", help="condition on this too"
    )
    p.add_argument("--printed", action="store_true", help="add the value of the formula as typeset")
    p.add_argument("--explain", action="store_true", help="show how the probability arose")

    for sub in (parse, p):
        sub.add_argument(
            "--fragment",
            action="append",
            default=[],
            metavar="FILE",
            help="add the words and rules in a file",
        )
        sub.add_argument("--no-english", action="store_true", help="use the fragment file alone")

    rsa = command(
        "rsa", "the listener of the projection model; each parameter is a number or a name"
    )
    rsa.add_argument("utterance", nargs="?", default="John did not stop smoking")
    rsa.add_argument("--alpha", default="6", help="rationality, or oo (default 6)")
    rsa.add_argument(
        "--observe", default="2/5", help="the chance of each observation (default 2/5)"
    )
    rsa.add_argument(
        "--noise", default="1/20", help="noise in the common-ground prior (default 1/20)"
    )
    rsa.add_argument(
        "--qud", default="now", help="max, now (default), past, change, always, stop, start, never"
    )
    rsa.add_argument("--contexts", default="observed", help="observed (default), uniform or none")
    rsa.add_argument(
        "--over", default="world", choices=["world", "context", "joint"], help="what to show"
    )
    rsa.add_argument("--explain", action="store_true", help="show why the listener prefers a world")

    prove = command("prove", "check the papers' claims", ("json",))
    prove.add_argument(
        "name", nargs="*", help="a script, or the start of some scripts' names (default: all)"
    )

    check = command("check", "print what a saved certificate proves, if it does", ("json",))
    check.add_argument("file", help="a file that certificate.save() wrote")
    check.add_argument(
        "--seconds", type=float, default=60, metavar="N", help="give up after N (default 60)"
    )

    figures = command("figures", "draw Figures 1 to 4 of the projection paper", ())
    figures.add_argument("folder", metavar="DIR")
    figures.add_argument(
        "--as", dest="suffix", default="png", choices=["png", "pdf", "svg"], help="the file type"
    )

    for sub in (rsa, figures):
        sub.add_argument(
            "--speaker", default="equations", type=str.lower, choices=["equations", "program"]
        )
    return top
