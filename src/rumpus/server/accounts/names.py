"""Logins: what is shown, and what makes two of them the same."""

import re
import secrets
import unicodedata
from collections.abc import Iterator

from rumpus.server.http import Problem
from rumpus.store.accounts import Login

# Existing clients put names into HTML unescaped. Direction overrides would reorder the text around a name.
_FORBIDDEN = re.compile("[<>\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
# With the format characters, these draw nothing. Some scripts and emoji need them, but they tell no two logins apart.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def parse_login(text: str, longest: int) -> Login:
    shown = _tidy(text, longest)
    if _FORBIDDEN.search(shown):
        raise Problem(400, "A login cannot contain <, > or control characters")
    if len(shown) > longest or not (key := _key(shown)):
        raise Problem(400, f"A login has 1 to {longest} characters")
    return Login(shown, key)


def with_suffixes(login: Login, longest: int) -> Iterator[Login]:
    """The login, then forms of it with ever longer numbers, for a guest to take the first that is free."""
    yield login
    for digits in range(2, 13):
        suffix = f"-{secrets.randbelow(10**digits):0{digits}}"
        shown = login.shown[: max(longest - len(suffix), 1)].rstrip() + suffix
        yield Login(shown, _key(shown))


def fit_name(text: str, longest: int) -> str:
    """Make do with a name from another system, where nobody could be asked for a better one."""
    shown = _tidy(_FORBIDDEN.sub("", _tidy(text, longest)), longest)[:longest].rstrip()
    return shown if _key(shown) else "Player"


def _tidy(text: str, longest: int) -> str:
    # Normalising can be slow on very long text, and composing never joins more than four characters.
    return unicodedata.normalize("NFC", " ".join(text.split())[: 4 * longest + 4])


def _key(shown: str) -> str:
    plain = _BLANK.sub("", unicodedata.normalize("NFKD", shown))
    visible = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    # Going through upper case joins Turkish ı with i, and the replacement does the same for İ.
    folded = visible.upper().casefold().replace("i\u0307", "i")
    return " ".join(unicodedata.normalize("NFKC", folded).split())
