"""Random sentences and models, with probabilities found by listing every world."""

import itertools
from fractions import Fraction
from math import prod

CHANCES = [Fraction(1, 2), Fraction(1, 3), Fraction(7, 10), Fraction(1, 5), Fraction(9, 10)]
NOUNS = [("boy",), ("girl",), ("green", "boy"), ("imaginary", "girl"), ("green", "green", "boy")]


def random_noun_phrase(draw):
    if draw.random() < 0.25:
        return draw.choice(["kim", "sandy"])
    return draw.choice(["a", "some", "every", "most"]), draw.choice([*NOUNS[:2] * 3, *NOUNS])


def random_sentence(draw, depth=2):
    kind = draw.choice(["plain", "plain", "and", "or", "not"]) if depth else "plain"
    if kind == "not":
        return kind, random_sentence(draw, depth - 1)
    if kind != "plain":
        return kind, random_sentence(draw, depth - 1), random_sentence(draw, depth - 1)
    verb = draw.choice(["smile", "laugh", "know", "know", "see"])
    thing = random_noun_phrase(draw) if verb in ("know", "see") else None
    return kind, random_noun_phrase(draw), verb, thing


def english(sentence):
    def phrase(np):
        return np.title() if isinstance(np, str) else " ".join([np[0], *np[1]])

    match sentence:
        case "plain", subject, verb, thing:
            return f"{phrase(subject)} {verb}s" + (f" {phrase(thing)}" if thing else "")
        case "not", inner:
            return f"it's not true that ({english(inner)})"
    return f"({english(sentence[1])}) {sentence[0]} ({english(sentence[2])})"


def is_true(sentence, facts, people, threshold):
    def quantify(np, scope):
        if isinstance(np, str):
            return scope(np)
        members = [a for a in people if ("Ind", a) in facts and (*np[1], a) in facts]
        count = sum(map(scope, members))
        if np[0] == "most":
            return not members or Fraction(count, len(members)) > threshold
        return count == len(members) if np[0] == "every" else count > 0

    match sentence:
        case "plain", subject, verb, None:
            return quantify(subject, lambda a: (verb, a) in facts)
        case "plain", subject, verb, thing:
            return quantify(subject, lambda a: quantify(thing, lambda b: (verb, a, b) in facts))
        case "not", inner:
            return not is_true(inner, facts, people, threshold)
    sides = (is_true(side, facts, people, threshold) for side in sentence[1:])
    return all(sides) if sentence[0] == "and" else any(sides)


class RandomModel:
    """Each fact has coins. A green fact also needs its noun, as reading C12 says."""

    def __init__(self, draw, uncertain=8):
        self.people = ["kim", "sandy", "lee", "pat"][: draw.randint(2, 4)]
        self.threshold = draw.choice(
            [Fraction(1, 2), Fraction(2, 3), Fraction(0), Fraction(49, 100)]
        )
        facts = [(*noun, a) for noun in [*NOUNS, ("smile",), ("laugh",)] for a in self.people]
        facts += [(v, a, b) for v in ("know", "see") for a in self.people for b in self.people]
        self.coins = [[("Ind", a), Fraction(1)] for a in self.people]
        self.coins += [[fact, Fraction(draw.random() < 0.6)] for fact in facts]
        self.coins += [[("smile", a), Fraction(0)] for a in self.people]
        for coin in draw.sample(self.coins, uncertain):
            coin[1] = draw.choice(CHANCES)

    def text(self):
        lines, marginal = [f"threshold most = {self.threshold}"], {}
        for number, (fact, chance) in enumerate(self.coins):
            *words, last = fact
            marginal[fact] = chance * (marginal[fact[1:]] if fact[0] == "green" else 1)
            if words == ["Ind"]:
                judgement = f"{last} : Ind"
            elif words[0] in ("green", "imaginary"):
                inner = words[1] if len(words) == 2 else f"{words[1]}({words[2]})"
                judgement = f"s{number} : {words[0]}({last}, {inner})"
            else:
                judgement = f"s{number} : {words[0]}({', '.join(fact[1:])})"
            lines.append(f"p({judgement}) = {marginal[fact]}")
        return "\n".join(lines)

    def probability(self, *sentences):
        options = [[(1, p), (0, 1 - p)] if 0 < p < 1 else [(p, 1)] for _, p in self.coins]
        whole = Fraction(0)
        for world in itertools.product(*options):
            facts = set()
            for (fact, _), (holds, _) in zip(self.coins, world):
                if holds and (fact[0] != "green" or fact[1:] in facts):
                    facts.add(fact)
            if all(is_true(one, facts, self.people, self.threshold) for one in sentences):
                whole += prod(chance for _, chance in world if chance != 1)
        return whole
