"""The English names of languages."""

from collections.abc import Iterable

from aspectra.errors import AspectraError

_NAMES = """
    af Afrikaans am Amharic ar Arabic az Azerbaijani be Belarusian bg Bulgarian bn Bengali bs Bosnian ca Catalan
    cs Czech cy Welsh da Danish de German el Greek en English es Spanish et Estonian eu Basque fa Persian fi Finnish
    fr French ga Irish gl Galician gu Gujarati he Hebrew hi Hindi hr Croatian hu Hungarian hy Armenian id Indonesian
    is Icelandic it Italian ja Japanese jv Javanese ka Georgian kk Kazakh km Khmer kn Kannada ko Korean lo Lao
    lt Lithuanian lv Latvian mk Macedonian ml Malayalam mn Mongolian mr Marathi ms Malay mt Maltese my Burmese
    nb Norwegian ne Nepali nl Dutch no Norwegian pa Punjabi pl Polish pt Portuguese ro Romanian ru Russian si Sinhala
    sk Slovak sl Slovenian sq Albanian sr Serbian sv Swedish sw Swahili ta Tamil te Telugu th Thai tl Tagalog
    tr Turkish uk Ukrainian ur Urdu uz Uzbek vi Vietnamese zh Chinese
"""
_BY_CODE = dict(zip(_NAMES.split()[::2], _NAMES.split()[1::2], strict=True))
_BY_SPELLING = {spelling.lower(): code for code, name in _BY_CODE.items() for spelling in (code, name)}


def language_name(code: str) -> str:
    """For an ISO 639-1 code. Anything else stays as it is."""
    return _BY_CODE.get(code, code)


def language_codes(given: str | Iterable[str]) -> tuple[str, ...]:
    """The sorted codes for what a user wrote, such as "de, French" or ["pt-BR"]."""
    parts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    codes = set()
    for spelling in filter(None, (word.strip() for part in parts for word in str(part).split(","))):
        code = _BY_SPELLING.get(spelling.lower().replace("_", "-").partition("-")[0])
        if code is None:
            raise AspectraError(
                f"{spelling!r:.60} is not a language: give a code such as de, or a name such as German."
            )
        codes.add(code)
    return tuple(sorted(codes))
