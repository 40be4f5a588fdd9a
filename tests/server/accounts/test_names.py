import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumpus.server.accounts.names import fit_name, parse_login
from rumpus.server.http import Problem


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Straße", "STRASSE"),
        ("ΟΔΥΣΣΕΥΣ", "οδυσσευς"),
        ("Ёжик", "е\u0308ЖИК"),
        ("Ａｎｎ", "ann"),
        ("Ann  Lee", " ann\u3000lee\n"),
        ("An\u200bn\u3164", "Ann"),
        ("IŞIK İpek", "ışık ipek"),
        ("ﾀﾛｳ", "タロウ"),
    ],
)
def test_forms_of_one_login_are_the_same(one, other):
    assert parse_login(one, 32).key == parse_login(other, 32).key


def test_accents_and_vowel_signs_tell_logins_apart():
    assert len({parse_login(name, 32).key for name in ("Rene", "René", "कमल", "कमला", "कामल")}) == 5


@pytest.mark.parametrize("name", ["علی\u200cرضا", "👩\u200d🚀", "山" * 32, 'O\'Neil & "co"'])
def test_a_login_is_shown_as_typed(name):
    assert parse_login(name, 32).shown == name


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "\u3164", "<b", "a>", "a\0", "\ud800", "a\u202eb", "x" * 33])
def test_a_login_that_cannot_be_shown_is_refused(name):
    with pytest.raises(Problem):
        parse_login(name, 32)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters()))
def test_any_outside_name_is_made_to_fit(name):
    fitted = fit_name(name, 8)
    assert parse_login(fitted, 8).shown == fitted
