import pytest

from exact.spelling import folded


@pytest.mark.parametrize(
    "spellings",
    [
        ["İpek", "ipek", "İPEK", "I\u0307pek", "i\u0307pek"],
        ["Maße", "maße", "MAẞE"],
        ["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ", "οδυσσεύς"],
        ["Émile", "e\u0301mile"],
    ],
)
def test_letter_case_makes_no_difference(spellings):
    assert len(set(map(folded, spellings))) == 1


@pytest.mark.parametrize("pair", [("Masse", "Maße"), ("kır", "kir"), ("schon", "schön")])
def test_letters_do(pair):
    assert folded(pair[0]) != folded(pair[1])
