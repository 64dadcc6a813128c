"""The wide fragment beside an NLTK feature grammar: python tests/benchmarks/english.py

It needs nltk. Times include loading each grammar.
"""

import random

from harness import HERE, measure

WORDS = """noun poet
noun goat
noun baker
noun barn
verb hum
transitive feed
transitive keep
adjective small"""
LONG = [
    "Every small poet who does not hum and who smiles gives at least two small bakers who see Kim "
    "a goat that feeds no small boy",
    "Every small poet who smiles and laughs does not give at least two small green bakers "
    "a small green goat in most of the barns",
    "If every small poet who keeps a goat feeds it then most of the small bakers who do not hum "
    "give Kim at least two barns",
]
TOO_MANY = ["Every poet keeps a goat. " * 30, "Kim sees a goat" + " in every barn" * 12]


def sentences(count):
    """Different sentences with relative clauses, prepositions, negation and connectives."""
    draw, found = random.Random(0), {}

    def phrase(is_subject):
        if draw.random() < 0.2:
            return draw.choice(["Kim", "Sandy"]), False
        determiner = draw.choice(["a", "every", "no", "most", "few", "at least three"])
        is_plural = determiner not in ("a", "every", "no")
        noun = "small " * (draw.random() < 0.3) + draw.choice(["poet", "goat"]) + "s" * is_plural
        if is_subject and draw.random() < 0.4:
            noun += draw.choice([f" who {predicate(is_plural)}", f" near {phrase(False)[0]}"])
        return f"{determiner} {noun}", is_plural

    def predicate(is_plural):
        if draw.random() < 0.15:
            return "are poets" if is_plural else "is a poet"
        verb, rest = draw.choice([("hum", ""), ("feed", f" {phrase(False)[0]}")])
        if draw.random() < 0.3:
            return f"{'do' if is_plural else 'does'} not {verb}{rest}"
        return verb + "s" * (not is_plural) + rest

    def clause():
        subject, is_plural = phrase(True)
        return f"{subject} {predicate(is_plural)}"

    while len(found) < count:
        shape = draw.choice(["{}", "{}", "{}", "{} and {}", "if {} then {}"])
        found[shape.format(clause(), clause())] = None
    return list(found)


def ours(count, every_reading):
    from exact import Fragment

    texts = sentences(count)
    yield
    wide = Fragment.wide().extended(WORDS)
    found = (wide.readings(text)[: None if every_reading else 1] for text in texts)
    meanings = [[reading.type for reading in readings] for readings in found]
    yield lambda: [sum(str(one[0]).count("goat(") for one in meanings), sum(map(len, meanings))]


def nltk(count):
    from nltk import FeatureChartParser
    from nltk.grammar import FeatureGrammar

    texts = [text.split() for text in sentences(count)]
    yield
    parser = FeatureChartParser(FeatureGrammar.fromstring((HERE / "english.fcfg").read_text()))
    meanings = [next(parser.parse(words)).label()["SEM"].simplify() for words in texts]
    yield lambda: [sum(str(one).count("goat(") for one in meanings), len(meanings)]


def listed(text):
    from exact import Fragment
    from exact.errors import LimitError

    yield
    try:
        answer = len([reading.type for reading in Fragment.parse(WORDS, wide=True).readings(text)])
    except LimitError:
        answer = "refused"
    yield answer


def main(count=1000):
    theirs = measure("english.nltk", count)
    print("| work | readings | seconds | MB | NLTK's time over ours |\n" + "|---" * 5 + "|")
    figures = f"{theirs.seconds:.2f} | {theirs.megabytes:.0f}"
    print(f"| NLTK, {count:,} sentences | {count:,} | {figures} | |")
    for work, every_reading in (("the surface reading", False), ("every reading", True)):
        run = measure("english.ours", count, every_reading)
        assert run.answer[0] == theirs.answer[0]
        figures = f"{run.seconds:.2f} | {run.megabytes:.0f} | {theirs.seconds / run.seconds:.1f}"
        print(f"| ours, {work} | {run.answer[1]:,} | {figures} |")
    for text in LONG + TOO_MANY:
        run = measure("english.listed", text)
        work = f"{len(text.split())} words: {text[:40]}..."
        print(f"| {work} | {run.answer} | {run.seconds:.2f} | {run.megabytes:.0f} | |")


if __name__ == "__main__":
    main()
