"""The kernel by itself: false certificates, malformed ones, and each rule against sampling."""

import ast
import json
import random
import sys
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from flint import fmpq

from exact import Certificate, ExactError, limits, monotone, prove
from exact.prover import kernel
from exact.prover.certificates import certificate_of, kernel_turn
from exact.prover.claims import conjuncts
from exact.prover.kernel import terms as t
from exact.prover.kernel.checker import Fact, goals_of
from exact.prover.kernel.enclosures import balls, interval
from exact.prover.kernel.rules import signs
from exact.prover.translation import Translation

x, y = sp.symbols("x y")
E, Z, ANY, C, B = ["evident"], ["zero"], ["any"], ["coefficients", True, 0], ["ball", 128]
UNIT, ABOVE = (0, 1), (0, None)
SQUARED = ["factors", [ANY]]


def box_of(ranges):
    def exactly(end):
        return None if end is None else fmpq(sp.Rational(end).p, sp.Rational(end).q)

    return {name: tuple(map(exactly, ends)) for name, ends in ranges.items()}


def term_of(written):
    return t.plain(Translation().side(written))[0]


def written(claim, ranges, steps, truth="true"):
    """Conditions that are given no step are taken to be evident."""
    own = Translation().claim(conjuncts(claim))
    steps = steps + [E] * (sum(map(len, goals_of(own))) - len(steps))
    region = {name: [span] for name, span in box_of(ranges).items()}
    return certificate_of([Fact(own, truth, region, [steps])])


def test_a_saved_certificate_of_version_1_is_accepted():
    """It uses every rule and every operation."""
    saved = Certificate.load(Path(__file__).with_name("version_1.json"))
    assert "is false at x = " in saved.statement()


@pytest.mark.parametrize(
    ("claim", "ranges", "steps"),
    [
        ((x, "!=", y), {"x": UNIT, "y": ABOVE}, [["terms", [0], [E, E]]]),
        ((y * (x - 1) ** 2, ">", 0), {"x": (0, 2), "y": ABOVE}, [["terms", [1], [SQUARED]]]),
        ((x, ">=", y), {"x": UNIT, "y": UNIT}, [["terms", [0], []]]),
        (((2 * x - 1) ** 2, ">", 0), {"x": UNIT}, [["split", "x", "1/2", C, Z, C]]),
        (("sqrt(x)^2", ">=", 0), {"x": (-1, 1)}, [E]),
        ((x, "==", y), {"x": UNIT, "y": UNIT}, [["move", "x", "0", True, Z]]),
        ((x**2, ">", "1/2"), {"x": (-1, None)}, [["dominance", 128]]),
        ((1 / (x - 2), ">", 0), {"x": UNIT}, [["taylor", 128]]),
        ((1 / (x - 2), ">", 0), {"x": UNIT}, [["terms", [0], [E]]]),
        ((1 / (x - 2), ">", 0), {"x": UNIT}, [["pairs", []]]),
        ((1 / x, ">", 0), {"x": (-1, 0)}, [["taylor", 128]]),
        ((x, ">", 0), {"x": (-1, 1)}, [["pairs", []]]),
        ((x, ">", "1/2"), {"x": UNIT}, [["split", "x", "2", C, C, C]]),
        (("x / x", "==", 1), {"x": (-1, 1)}, [Z]),
        ((sp.Piecewise((0, x < -3), (sp.log(x), True)), "<=", 0), {"x": (-1, 1)}, [B]),
        (("x^0", "==", 1), {"x": (0, 0)}, [Z]),
        (("0 * log(x)", "==", 0), {"x": (-1, 0)}, [Z]),
        (("1/(x - 1)^2", ">", 0), {"x": (0, 2)}, [E, SQUARED]),
        (("x - 1", ">", 0), {"x": UNIT}, [["exp", -1, C]]),
        (("x - 1", "==", 0), {"x": UNIT}, [["exp", 0, Z]]),
        (("x - 1", ">", 0), {"x": UNIT}, [["pairs", [[1, 0, "-1", E]]]]),
        (("x + 1", "!=", 2), {"x": ABOVE}, [["pairs", [[0, 1, "0", Z]]]]),
        (("x", ">", 0), {"x": (None, 1)}, [["slope", "x", True, E, E]]),
        (("x", ">", 0), {"x": (-1, 1)}, [["slope", "x", False, E, E]]),
        (("max(x, y)", "==", x), {"x": UNIT, "y": UNIT}, [["cases", ANY, [["0", Z]] * 3]]),
        (("max(x, y)", "==", x), {"x": UNIT, "y": UNIT}, [["cases", ANY, []]]),
        (("x", "==", x), {"x": UNIT}, [["cases", ANY, [["0", Z]] * 3]]),
        (("x * (x - 1)", ">", 0), {"x": UNIT}, [["factors", [E]]]),
        ((sp.Piecewise((sp.log(x), x < 1), (0, True)), "<=", 0), {"x": (-1, 2)}, [E]),
    ],
)
def test_false_certificates(claim, ranges, steps):
    assert not written(claim, ranges, steps).check()


def test_a_function_that_may_be_undefined_is_not_proved():
    assert "tan" in prove(sp.tan(x) ** 2 >= 0, {x: (0, 2)}).reason


def test_a_slope_does_not_cross_a_pole():
    """1/(1 − x) starts at 1 and its derivative is positive, but at x = 2 it is −1."""
    step, box = ["slope", "x", True, E, SQUARED], box_of({"x": (0, 3)})
    with pytest.raises(t.Refused):
        signs(term_of("1/(1 - x)"), box, step)
    assert signs(term_of("1/(1 - x)"), box_of({"x": (0, "1/2")}), step) == {1}


@pytest.mark.parametrize(
    ("claim", "span", "accepted"),
    [
        (("x", ">", 0), (1, 2), {"true"}),
        (("x", "<", 0), (1, 2), {"false", "untrue"}),
        (("x", ">", 0), (-1, 2), set()),
        ([("x", ">", 0), ("x", "<", 0)], (1, 2), {"false", "untrue"}),
        (("exp(log(x))", "<", 0), (-2, -1), {"untrue"}),
        (("exp(log(x))", ">", 0), (-2, -1), {"untrue"}),
        (("exp(log(x))", ">", -5), (-1, 1), set()),
    ],
)
def test_true_false_and_undefined(claim, span, accepted):
    for truth in ("true", "false", "untrue"):
        count = len(conjuncts(claim))
        assert written(claim, {"x": span}, [C] * count, truth).check() == (truth in accepted)


def edited(certificate, path, value):
    data = place = json.loads(certificate.text)
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    return Certificate(json.dumps(data))


RANGE = ("facts", 0, "region", "x")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("format",), "another"),
        (("version",), 2),
        (("facts",), []),
        (("claims", 0), []),
        (("claims", 0, 0, 1), "=>"),
        (("claims", 0, 0, 1), "never falls with"),
        (("claims", 0, 0, 0), -2),
        (("claims", 0, 0, 0), False),
        (("terms", 0), ["add", 0]),
        (("terms", 0), ["symbol", 1]),
        *[(("terms", 1), ["number", text]) for text in (0, "0.0", "0/0", "0e1", "٠", "")],
        *[(("terms", 1), [op]) for op in ("add", "exp", "tan")],
        (("terms", 1), ["if", 0, "?", 0, 0, 0]),
        (("facts", 0, "is"), "nearly"),
        (("facts", 0, "claim"), 1),
        (("facts", 0, "region"), {}),
        *[(("facts", 0, "proof"), proof) for proof in ([], [[]], [[E, E]], [[E], [E]], 1, True)],
        (("facts", 0, "proof"), [[["ball", 2**20]]]),
        (("facts", 0, "proof"), [[["coefficients", True, 10**6]]]),
        (("facts", 0, "proof"), [[["taylor", 2**20]]]),
        (RANGE, ["(", "2", "1", ")"]),
        (RANGE, ["(", "1", "1", ")"]),
        (RANGE, ["[", "1", "1", ")"]),
        (RANGE, ["<", "1", "2", ")"]),
        (RANGE, ["(", "1", "2", ">"]),
        (RANGE, ["(", "1", "oo", "]"]),
        (RANGE, ["[", "1", "2", ")"]),
        (RANGE, ["(", "1", "2", "]"]),
        (RANGE, ["(", "-oo", "2", ")"]),
    ],
)
def test_malformed_certificates(path, value):
    sound = written(("x", ">", 0), {"x": (1, 2)}, [E])
    assert sound.check() and edited(sound, RANGE, ["[", "3", "3", "]"]).check()
    with pytest.raises(ExactError, match="proves nothing"):
        edited(sound, path, value).statement()


@pytest.mark.parametrize(
    "edits",
    [
        {RANGE: ["[", "-oo", "oo", "]"], ("facts", 0, "proof"): [[Z]]},
        {RANGE: ["[", "-oo", "2", ")"], ("facts", 0, "proof"): [[Z], [Z]]},
        {RANGE: ["[", "1", "2", "]"], ("facts", 0, "proof"): [[Z]]},
        {("facts", 0, "region"): {}},
        {("facts", 0, "proof"): [[Z, Z]]},
        {("claims", 0): [], ("facts", 0, "proof"): [[]]},
        {("claims", 0, 0, 1): "<", ("facts", 0, "is"): "nearly"},
        {("terms",): [["symbol", "x"], ["tan", 0]]},
        {("terms",): [["symbol", "x"], ["add"]]},
        {("terms",): [["symbol", "x"], ["if", 0, "?", 0, 0, 0]]},
        {("terms",): [["symbol", "x"]] * 300_001},
        {("claims", 0): [[0, "==", False]]},
        {("claims", 0): [[0, "==", -1]]},
        {
            ("terms",): [["symbol", "x"], ["number", "1"]],
            ("claims", 0): [[0, "never rises with", 1]],
        },
        {("facts", 0, "proof"): [[["ball", 16]]]},
        {("facts", 0, "proof"): [[["ball", 2**16]]]},
        {("facts", 0, "proof"): [[["ball", 64.0]]]},
        {("facts", 0, "proof"): [[["coefficients", True, 51]]]},
        {("facts", 0, "proof"): [[["coefficients", True, -1]]]},
    ],
)
def test_a_true_claim_is_refused_if_it_is_malformed(edits):
    certificate = written(("x", "==", "x"), {"x": (1, 2)}, [Z])
    assert certificate.check()
    for path, value in edits.items():
        certificate = edited(certificate, path, value)
    assert not certificate.check()


@pytest.mark.parametrize(
    ("term", "span", "step", "expected"),
    [
        *[("x", (1, 2), ["ball", bits], {1}) for bits in (32, 2**15)],
        *[("x", (1, 2), ["taylor", bits], {1}) for bits in (32, 2**15)],
        *[("x", (1, 2), ["taylor", bits], None) for bits in (31, 2**15 + 1)],
        ("x", (1, 2), ["coefficients", True, 50], {1}),
        ("x", (0, None), ["taylor", 64], {-1, 0, 1}),
        ("x", (None, 1), ["taylor", 64], {-1, 0, 1}),
        ("2^x + 1", (0, None), ["dominance", 64], {1}),
        ("2^x - 3*x", (1, 2), ["dominance", 64], {-1, 0, 1}),
        ("2^x - 19/10*x^2", (1, None), ["dominance", 64], {-1, 0, 1}),
        ("2^x - 3^x + 5", (1, None), ["dominance", 64], {-1, 0, 1}),
        ("exp(x^2) - 3*exp(x)", (1, 2), ["taylor", 64], {-1, 0, 1}),
        ("1/(2^x - 4)", (1, 3), ["taylor", 64], None),
        ("exp(x) + exp(-x) - 3", (-5, 5), ["taylor", 64], {-1, 0, 1}),
        ("x - y", (1, 2), ["taylor", 64], None),
        *[("x", (1, 2), ["split", "x", cut, E, E, E], None) for cut in ("0", "1", "2", "3")],
        ("x - 1", (0, 2), ["split", "x", "1", C, Z, C], {-1, 0, 1}),
        ("x", (None, 1), ["slope", "x", True, ANY, ANY], None),
        ("x", (None, None), C, None),
        ("x", (-1, 1), ["pairs", []], None),
        ("x + 1", (1, 2), ["pairs", [[0, 1, "0", ANY]]], None),
        ("x - 2", (1, 3), ["pairs", [[0, 1, "1", E]]], {-1, 0, 1}),
        ("x - 1", (1, 3), ["pairs", [[0, 1, "1", E]]], {1}),
        ("max(x, 0)", (1, 2), ["slope", "x", True, E, ANY], None),
        ("min(x, 0)", (1, 2), ["cases", E, [["0", Z]] * 3], {0}),
        ("x + y", (1, 2), ["cases", ANY, [["0", E]] * 3], None),
        ("1/(2^x * 3^x - 6^x)", (1, 2), Z, None),
        ("1/(1 - x)", (2, 3), ["factors", [C]], {-1}),
        ("1/(-exp(x))", (2, 3), ["taylor", 64], {-1}),
        ("x^2 - 1", (0, 3), B, {-1, 0, 1}),
        ("1/x", (-1, 1), B, {-1, 0, 1}),
        ("x", (0, None), B, {-1, 0, 1}),
        ("x", (None, 0), B, {-1, 0, 1}),
        ("exp(1/x) - 1/2", (-1, 1), C, {-1, 0, 1}),
        ("exp(1/x) - 2", (1, 2), C, {-1, 0, 1}),
        ("log(x) - 6", (300, 500), C, {-1, 0, 1}),
        ("log(x) - 7", (300, 500), C, {-1}),
        ("3^x - 2^x", (-2, -1), C, {-1, 0, 1}),
        ("3^x - 2^x", (-1, 1), C, {-1, 0, 1}),
        ("4 - 3^x + 2^x", (0, 1), ["coefficients", False, 0], {1}),
        ("x*y - y", (1, 2), ["terms", [0], [E]], {1}),
        ("exp(log(x)^2) - x", (1, 2), Z, {-1, 0, 1}),
        ("((x^(2/997))^997 - x) * x^(1/999)", (1, 2), Z, {-1, 0, 1}),
        ("x - 2", (1, 3), ["terms", [0], [ANY]], {-1, 0, 1}),
        ("x - 2", (1, 3), ["terms", [], [E, E]], {-1, 0, 1}),
        ("sqrt(2)^3 - 2", (1, 2), E, {1}),
        (sp.sin(1), (1, 2), E, {1}),
        ("exp(x*log(4/3)) * 3^x - 4^x + 1/10", (1, None), ["dominance", 64], {1}),
        ("2^(x*sqrt(2)) - 2^(x*sqrt(2 + 10^-40))/2", (1, None), ["dominance", 64], {-1, 0, 1}),
        ("2^(x*sqrt(2 + 10^-40))/2 - 2^(x*sqrt(2))", (1, None), ["dominance", 64], {-1, 0, 1}),
        ("x - 2", (1, 3), ["pairs", [[0, 1, "2", E]]], {-1, 0, 1}),
        ("max(x, 0) + max(x, 3) - 2*x", (1, 2), ["cases", E, [["0", Z]] * 3], {-1, 0, 1}),
        ("max(x, 0) + max(x, 3) - x - 3", (1, 4), ["cases", E, [["0", Z]] * 3], {-1, 0, 1}),
        ("exp(1/x) - exp(1)", (1, 2), Z, {-1, 0, 1}),
        ("x^(3/2) - x*sqrt(x)", (1, 2), Z, {0}),
        ("sqrt(1/x)^2 - 1/x", (1, 2), B, {-1, 0, 1}),
        ("3^x - 2^x - 1/2", (None, 1), C, {-1, 0, 1}),
        ("x - 2", (1, 3), ["terms", [0], [C]], {-1, 0, 1}),
        ("1/x + 2", (-1, 1), B, {-1, 0, 1}),
        ("log(x)", (0, 1), E, {-1}),
        ("x", (-1, 0), E, {-1}),
        ("2^x - 1", (-1, 0), C, {-1}),
        ("3^x - 2^x", (0, None), C, {1}),
        ("3^x - 2^x", (-1, None), C, {-1, 0, 1}),
        ("exp(x) - 10^100", (300, None), C, {-1, 0, 1}),
        ("exp(x) - 10^50", (300, None), C, {1}),
        ("exp(log(x)^2) - x^2", (1, 2), Z, {-1, 0, 1}),
        ("exp(y*log(x)) - x", (1, 2), Z, {-1, 0, 1}),
        ("sqrt(1/x)^2 - 1", (1, 2), Z, {-1, 0, 1}),
        ("(x^(1/1500)*x^(7/1500))^1500 - x^8", (1, 2), Z, {-1, 0, 1}),
    ],
)
def test_what_a_step_shows(term, span, step, expected):
    """None stands for a refusal."""
    try:
        with kernel_turn():
            found = signs(term_of(term), box_of({"x": span, "y": span}), step)
    except t.Refused:
        found = None
    assert found == expected


def test_a_choice_needs_its_test_and_the_branch_that_it_takes():
    for choice in (
        sp.Piecewise((1, sp.log(x) > 0), (2, True)),
        sp.Piecewise((1, x > 1), (sp.log(x), True)),
        sp.Piecewise((sp.log(x), x < 1), (1, True)),
    ):
        assert prove((choice, "==", choice), {x: (0, 2)})
        assert not prove((choice, "==", choice), {x: (-1, 2)}, seconds=0.05)


def test_a_pole_or_a_log_of_zero_stays_undefined():
    for side in ("1/x", "log(x)"):
        assert signs(term_of(side), box_of({"x": (0, 0)}), B) == {-1, 0, 1}


def test_taylor_bounds_count_the_remainder():
    """exp(x) less its Taylor polynomial of degree 7 is 0.00003 at x = 1."""
    polynomial = sum(x**n / sp.factorial(n) for n in range(8))
    term, box = term_of(polynomial + sp.Rational(1, 10**6) - sp.exp(x)), box_of({"x": (-1, 1)})
    assert signs(term, box, ["taylor", 64]) == {-1, 0, 1}


def test_limits_on_work():
    sound = written(("(x + y + 1)^9", ">", 0), {"x": UNIT, "y": UNIT}, [C])
    with pytest.raises(ExactError, match="time ran out"):
        sound.statement(seconds=1e-9)
    with limits(polynomial_terms=20), pytest.raises(ExactError, match="polynomial_terms"):
        sound.statement()
    assert sound.check() and not Certificate(sound.text + " " * 5 * 10**7).check()


def test_enormous_and_deep_certificates_are_refused():
    sound = written(("x", ">", 0), {"x": (1, 2)}, [Z])
    towers = [
        [["symbol", "x"], ["number", "9" * 50], ["power", 0, 1]],
        [["number", "3"], *(["mul", at, at] for at in range(200))],
        [["symbol", "x"], ["number", "3"], ["add", 0, 1], *(["mul", n, n] for n in range(2, 99))],
    ]
    texts = ["", "[]", "null", "[" * 10**6]
    for terms in towers:
        tall = edited(sound, ("terms",), terms)
        texts.append(edited(tall, ("claims", 0), [[len(terms) - 1, "==", 0]]).text)
    deep = '["move", "x", "0", true, ' * 5000 + '["evident"]' + "]" * 5000
    texts.append(sound.text.replace('["zero"]', deep))
    assert not any(Certificate(text).check() for text in texts)


ATOMS = [
    *("x", "y", "x^2", "x^3", "x*y", "2^x", "3^x", "(2/3)^x", "x*2^x", "exp(-x)", "exp(x*y)"),
    *("log(x)", "sqrt(x)", "x^y", "x^(3/2)", "1/(x + 3)", "1/y", "(1 + 2^x)^x", "log(1 + x^2)"),
    *("max(x, y)", "min(x, 1)", "min(y, x)", "sqrt(2)", "log(6)", "2^(x/2)", "(x - 1)^2", "1"),
    *("exp(1/x)", "exp((x + 1)^2)", "x^2*exp(x)", "log(y/2)", "1/(x - 1)^2", "4^x"),
]
CHOICES = [sp.Piecewise((x, x < y), (2, True)), sp.Piecewise((1, y >= x), (-x, True)), sp.pi]
SPANS = [UNIT, ABOVE, (1, None), (1, 2), (-1, 1), (None, 0), (-2, -1), ("1/3", "2/5"), (3, 9)]


def random_step(draw, depth=2):
    name, inner = draw.choice("xy"), lambda: random_step(draw, depth - 1)
    leaves = [E, Z, C, B, ["coefficients", False, 2], ["taylor", 64], ["dominance", 64]]
    if not depth or draw.random() < 0.4:
        return draw.choice(leaves)
    several, number = [inner() for _ in range(draw.randint(1, 2))], draw.choice(["1", "1/2", "-1"])
    return draw.choice(
        [
            ["factors", several],
            ["terms", [draw.randrange(2)], several],
            ["pairs", [[draw.randrange(2), draw.randrange(2), number, inner()]]],
            ["exp", draw.randint(1, 2), inner()],
            ["split", name, number, inner(), inner(), inner()],
            ["slope", name, draw.random() < 0.5, inner(), inner()],
            ["move", name, number, draw.random() < 0.5, inner()],
            ["cases", inner(), [[draw.choice(["0", "0", number]), inner()] for _ in range(3)]],
        ]
    )


def inside(span):
    low, high = (None if end is None else mpmath.mpf(int(end.p)) / int(end.q) for end in span)
    if high is None or low is None:
        return [high - d if low is None else low + d for d in (1e-6, 0.1, 0.5, 1, 2, 3.5, 9)]
    return [low + (high - low) * share for share in (1e-6, 0.1, 0.25, 0.5, 0.75, 0.9, 1 - 1e-6)]


def heights(expr, box, has_root):
    """The values at a grid of points, by sympy and mpmath, wherever every part is real."""
    function = sp.lambdify((x, y), [*expr, sum(expr)], "mpmath")
    for a in (a for a in inside(box["x"]) if a > 0 or not has_root):
        for b in inside(box["y"]):
            try:
                values = list(map(mpmath.mpmathify, function(a, b)))
            except ZeroDivisionError:
                continue
            if all(mpmath.isfinite(value) and not value.imag for value in values):
                yield values[-1].real


@pytest.mark.parametrize("seed", range(6))
def test_no_step_rules_out_a_sign_that_sampling_finds(seed):
    draw, decided = random.Random(seed), 0
    for _ in range(30):
        parts = draw.sample(ATOMS + CHOICES, draw.randint(1, 3))
        scales = [draw.choice([1, 1, -1, -1, 2, sp.Rational(-1, 2)]) for _ in parts]
        term = t.add(*(t.mul(term_of(by), term_of(part)) for by, part in zip(scales, parts)))
        box = box_of({"x": draw.choice(SPANS), "y": draw.choice(SPANS)})
        has_root = any(part in ("x^y", "sqrt(x)", "x^(3/2)") for part in parts)
        with mpmath.workdps(60), kernel_turn(most_terms=3000):
            exprs = [by * sp.sympify(part) for by, part in zip(scales, parts)]
            values = list(heights(exprs, box, has_root))
            seen = {0 if abs(value) < 1e-50 else int(mpmath.sign(value)) for value in values}
            low, high = (end and mpmath.mpf(int(end.p)) / int(end.q) for end in interval(term, box))
            assert all(low is None or low <= value + 1e-50 for value in values if low != 0)
            assert all(high is None or value - 1e-50 <= high for value in values if high != 0)
            if (ball := balls([term], box, 64)[0].whole).is_finite():
                middle, radius = float(ball.mid()), float(ball.rad()) * 1.001 + 1e-9
                assert all(abs(value - middle) <= radius + abs(middle) / 1e9 for value in values)
            for step in (random_step(draw) for _ in range(40)):
                try:
                    found = signs(term, box, step)
                except (t.Refused, LookupError, ValueError):
                    continue
                assert seen <= found, (parts, scales, box, step)
                decided += len(found) < 3
    assert decided > 20


TRUE_CLAIMS = [
    (("4^x - 6*2^x + 10", ">", 0), {"x": (0, 4)}),
    (("exp(x)", ">=", "1 + x"), {"x": [-1, 2]}),
    (("x*(1 - x)", "<=", "1/4"), {"x": [0, 1]}),
    (("max(x, 1/2)", "<", "x^2 + 3/5"), {"x": (0, 1)}),
    (("(1 + 2^x)^x", ">", "2^x"), {"x": (0, 3)}),
    (("log(x)", "<", "x - 9/10"), {"x": [0.5, 2]}),
]


def value_of(term, at):
    """By mpmath, from the definitions; an error where it is undefined."""
    args = [value_of(arg, at) for arg in term.args]
    if term.op in ("number", "symbol"):
        return at if term.op == "symbol" else mpmath.mpf(int(term.value.p)) / int(term.value.q)
    if term.op in ("add", "mul", "max", "min"):
        return {"add": mpmath.fsum, "mul": mpmath.fprod, "max": max, "min": min}[term.op](args)
    value = getattr(mpmath, term.op)(*args)
    assert mpmath.isfinite(value) and not value.imag
    return value


def places_in(data, path=()):
    if isinstance(data, list | dict):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from places_in(data[key], (*path, key))
    else:
        yield path, data


@pytest.mark.parametrize(("claim", "where"), TRUE_CLAIMS)
def test_an_altered_certificate_is_refused_or_still_true(claim, where):
    certificate, draw, refused = prove(claim, where).certificate, random.Random(0), 0
    places = list(places_in(json.loads(certificate.text)))
    others = ["-1", "0", "1", "1/2", "3", "9", "<", ">", "==", "[", "]", "add", "mul", "false"]
    for _ in range(120):
        path, old = draw.choice(places[: draw.choice([60, None])])
        new = draw.choice(others) if isinstance(old, str) else old + draw.choice([-1, 1])
        try:
            (fact,) = kernel.checker.check(edited(certificate, path, new).text)
        except t.Refused:
            refused += 1
            continue
        ((left, relation, right),) = fact.claim
        with mpmath.workdps(60):
            for at in (at for span in fact.region["x"] for at in inside(span)):
                gap = value_of(left, at) - value_of(right, at)
                side = 0 if abs(gap) < 1e-50 else mpmath.sign(gap)
                assert (side in t.RELATIONS[relation]) == (fact.truth == "true"), (path, new)
    assert refused > 40


def test_trends_are_checked_as_stated():
    rising = monotone("x^3 + log(x) - exp(-x)", "x", {"x": (0, 1)}).certificate
    assert "never falls with x" in rising.statement()
    assert not Certificate(rising.text.replace("never falls", "never rises")).check()
    assert monotone("max(x, 1)", "x").status == "unknown"


def test_the_kernel_is_small_and_stands_alone():
    sources = [file.read_text("utf-8") for file in Path(kernel.__file__).parent.glob("*.py")]
    assert sum(source.count("\n") for source in sources) < 1000
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in [node.module] if hasattr(node, "module") else [a.name for a in node.names]:
                is_outside = name.split(".")[0] in {"flint", *sys.stdlib_module_names}
                assert is_outside or name.startswith("exact.prover.kernel")


@pytest.mark.parametrize(
    ("claim", "ranges", "steps", "accepted"),
    [
        (("x^y", ">", 0), {"x": (-2, -1), "y": (1, 3)}, [ANY, C], False),  # true at y = 2
        (("x^y", "<=", 0), {"x": (-1, 1), "y": (1, 3)}, [E, ANY], False),  # true at x = 0
        (("sqrt(x)", ">=", 0), {"x": (0, 0)}, [ANY, Z], False),
        (("sqrt(x)", ">=", 0), {"x": (-2, -1)}, [ANY, C], True),
        (("log(x)", ">=", 0), {"x": (0, 0)}, [ANY, Z], True),
        (("x^y", "<=", 0), {"x": UNIT, "y": (1, 3)}, [E, C], True),
    ],
)
def test_a_power_is_not_called_undefined_where_it_has_a_value(claim, ranges, steps, accepted):
    assert written(claim, ranges, steps, "untrue").check() == accepted
