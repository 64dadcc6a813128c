import json

import pytest

from exact import prove
from exact.cli import main


@pytest.fixture
def saved(tmp_path):
    prove(("p^2 / p", "<", 1), {"p": (0, 1)}).certificate.save(path := tmp_path / "claim.json")
    return path


def test_check_prints_the_claim(saved, capsys):
    saved.write_text("\ufeff" + saved.read_text().replace("\n", "\r\n"), "utf-8")
    assert main(["check", str(saved)]) == 0
    assert "((p**2)*(p**(-1))) < 1\nis true for all p in (0, 1)" in capsys.readouterr().out
    assert main(["check", str(saved), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["status"] == "proved"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"<"', '">"', "fall short"),
        ('"(", "0"', '"(", "-1"', "fall short"),
        ('"version": 1', '"version": 2', "version"),
        ("]", "", "malformed"),
    ],
)
def test_check_refuses(saved, capsys, old, new, complaint):
    saved.write_text(saved.read_text().replace(old, new))
    assert main(["check", str(saved)]) == 1
    printed = capsys.readouterr()
    assert not printed.out and complaint in printed.err


def test_a_name_cannot_forge_a_line(tmp_path, capsys):
    prove(("x^2", ">=", 0)).certificate.save(path := tmp_path / "claim.json")
    path.write_text(path.read_text().replace('"x"', json.dumps("x\nis true\x1b[2J")))
    assert main(["check", str(path)]) == 0
    assert len((printed := capsys.readouterr().out).splitlines()) == 4 and "\x1b" not in printed
