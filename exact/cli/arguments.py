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
        path: str, summary: str, formats: tuple[str, ...] = ("json", "latex", "xelatex")
    ) -> argparse.ArgumentParser:
        module, name = path.split(".")
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(format="text", module=module)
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

    command("demo.demo", "show a derivation, a probability and the projection model", ())

    parse = command(
        "sentences.parse",
        "show each reading of a sentence: tree, steps and type",
        ("json", "latex", "xelatex", "forest"),
    )
    parse.add_argument("--full", action="store_true", help="abbreviate nothing in the steps")
    parse.add_argument("sentence", nargs="+")
    parse.add_argument("--category", default="S", help="parse another kind of phrase, such as NP")
    parse.add_argument(
        "--readings", type=int, default=20, metavar="N", help="show at most N (default 20)"
    )

    p = command("sentences.p", "the probability of a sentence, type or judgement in a model")
    p.add_argument("query", help="such as 'Kim smiles' or 's1 : smile(kim)'")
    p.add_argument("model", help="a model file, or - for standard input")
    p.add_argument(
        "--given", action="append", default=[], metavar="QUERY", help="condition on this too"
    )
    p.add_argument("--printed", action="store_true", help="add the value of the formula as typeset")
    p.add_argument("--explain", action="store_true", help="show how the probability arose")

    entails = command("sentences.entails", "whether the last sentence follows from those before it")
    entails.add_argument("premise", nargs="*", help="a sentence or a type, in quotes")
    entails.add_argument("conclusion")
    entails.add_argument("--postulates", metavar="FILE", help="a model file with general rules")
    entails.add_argument(
        "--first-readings", action="store_true", help="ignore a sentence's other readings"
    )

    count = command("sentences.count", "how often a history has seen a type or a sentence")
    count.add_argument("query")
    count.add_argument("history", help="a history file")
    count.add_argument("--given", metavar="QUERY", help="add the conditional probability")

    for sub in (p, count):
        sub.add_argument(
            "--reading",
            type=int,
            action="append",
            default=[],
            metavar="N",
            help="of the next ambiguous sentence, from 0",
        )

    rsa = command("agents.rsa", "an RSA listener or speaker; each parameter is a number or a name")
    rsa.add_argument("utterance", nargs="?", help="left out, with --model: show every agent")
    rsa.add_argument(
        "--model", metavar="FILE", help="a CSV table, or a model file with --say (default: QGL's)"
    )
    rsa.add_argument(
        "--say", action="append", metavar="SENTENCE", help="one of the speaker's alternatives"
    )
    rsa.add_argument("--world", help="show the speaker in this world, and not the listener")
    rsa.add_argument("--alpha", help="rationality, or oo (default 6 for QGL, otherwise 1)")
    rsa.add_argument(
        "--qud",
        help="with --say, a question; for QGL: max, now (default), past, change, always, stop, "
        "start or never",
    )
    rsa.add_argument("--over", default="world", help="world (default), context, reading or joint")
    rsa.add_argument("--explain", action="store_true", help="show why the listener prefers a world")
    qgl = rsa.add_argument_group("for QGL's model")
    qgl.add_argument("--observe", help="the chance of each observation (default 2/5)")
    qgl.add_argument("--noise", help="noise in the common-ground prior (default 1/20)")
    qgl.add_argument("--contexts", help="observed (default), uniform or none")

    fit = command("agents.fit", "fit the parameters of an RSA model to people's choices")
    fit.add_argument("agent", choices=["speaker", "listener"], type=str.lower, help="their task")
    fit.add_argument("model", help="a CSV table, as for rsa --model")
    fit.add_argument("data", help="a CSV file with a row for each trial")
    fit.add_argument("--alpha", default="alpha", help="a number, if it is not to be fitted")
    fit.add_argument("--lapse", help="the share of guesses: a number, or a name to fit it")
    for name in ("world", "utterance"):
        fit.add_argument(f"--{name}", default=name, metavar="COLUMN", help=f"default: {name}")
    fit.add_argument(
        "--count", metavar="COLUMN", help="the trials in each row (default: count, if any)"
    )

    for sub in (rsa, fit):
        sub.add_argument(
            "--depth",
            type=int,
            default=1,
            metavar="N",
            help="0 is the literal listener (default 1)",
        )

    for sub in (parse, p, entails, count, rsa):
        base = sub.add_mutually_exclusive_group()
        base.add_argument("--wide", action="store_true", help="use the wide fragment of English")
        base.add_argument("--no-english", action="store_true", help="use the fragment file alone")
        sub.add_argument(
            "--fragment",
            action="append",
            default=[],
            metavar="FILE",
            help="add the words and rules in a file",
        )

    claim = command("proofs.claim", "prove or refute a comparison of formulas")
    claim.add_argument("claim", nargs="+", help="such as 'p * (1 - p) <= 1/4'")
    claim.add_argument(
        "--where", action="append", default=[], metavar="RANGE", help="such as 'p in [0, 1]'"
    )
    claim.add_argument("--save", metavar="FILE", help="write the certificate of a proof")

    prove = command("proofs.prove", "check the papers' claims", ("json",))
    prove.add_argument(
        "name", nargs="*", help="a script, or the start of some scripts' names (default: all)"
    )

    check = command("proofs.check", "print what a saved certificate proves, if it does", ("json",))
    check.add_argument("file", help="a file that certificate.save() wrote")

    for sub, seconds in ((entails, 10), (claim, 10), (check, 60)):
        sub.add_argument(
            "--seconds",
            type=float,
            default=seconds,
            metavar="N",
            help=f"give up after N (default {seconds})",
        )

    figures = command("agents.figures", "draw Figures 1 to 4 of the projection paper", ())
    figures.add_argument("folder", metavar="DIR")
    figures.add_argument(
        "--as", dest="suffix", default="png", choices=["png", "pdf", "svg"], help="the file type"
    )

    speakers = ["equations", "program"]
    qgl.add_argument("--speaker", type=str.lower, choices=speakers)
    figures.add_argument("--speaker", default=speakers[0], type=str.lower, choices=speakers)
    return top
