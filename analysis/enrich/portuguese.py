"""From a spelling of before the 1990 agreement, or of Brazil, to that of today's dictionary of Portugal.

The dictionary itself names most words that the agreement changed. These rules cover the rest, and the
contractions that it lacks.
"""

import re
from typing import Final

_BEFORE_1990: Final = (
    (r"(?<=[aeoáéó])[cp](?=[cçt])", ""),  # The mute consonant that opened a vowel: acção, óptimo.
    (r"^reflict", "reflit"),
    (r"mp(?=[çt])", "n"),  # assumpção
    (r"ói(?=[a-z]+[aeo])", "oi"),  # jóia, heróico
    (r"êem", "eem"),  # vêem
    (r"^pár(?=as?\b)", "par"),
    (r"^p[éê]l(?=[ao]s?$)", "pel"),
    (r"(?<=[aeiou])-([rs])", r"\1\1"),  # anti-semita
    (r"^co-h?", "co"),  # co-herdeiro
    (r"(?<=[gq])ú(?=[ei])", "u"),  # averigúe
)
_BRAZILIAN: Final = (
    (r"ô(?=[mn][aeiou])", "ó"),  # econômico
    (r"ê(?=[mn][aeiou])", "é"),  # gênero
    (r"é(?=i[ac])", "e"),  # idéia
    (r"ôo", "oo"),
    (r"ü", "u"),
    (r"^(con|in)tat", r"\1tact"),
    (r"^seç(?=ão|ões)", "secç"),
    (r"^registr", "regist"),
    (r"^conosco$", "connosco"),
    (r"^úmid", "húmid"),
    (r"^umid", "humid"),
    (r"^anisti", "amnisti"),
    (r"^indeniz", "indemniz"),
    (r"^sutil", "subtil"),
    (r"^planej", "plane"),
    (r"^dezes(?=se[it])", "dezas"),
)
_CONTRACTED: Final = (
    (r"^d'", ""),  # d'água
    (r"^(di|fa|tra)r-[a-z]+-", r"\1r"),  # far-se-á
    (r"mo-(?:l[oa]s?|nos)$", "mos"),  # fizemo-lo
    (r"á-l[oa]s?$", "ar"),  # maximizá-la
    (r"ê-l[oa]s?$", "er"),
    (r"ô-l[oa]s?$", "or"),
)
_RULES: Final = [(re.compile(pattern), today) for pattern, today in (*_BEFORE_1990, *_BRAZILIAN, *_CONTRACTED)]
_ANY_RULE: Final = re.compile("|".join(pattern.pattern for pattern, _ in _RULES))

# What a hyphen joins to a verb: pronouns, and the endings that follow them.
PRONOUN: Final = re.compile(r"[ln]?[oa]s?|[mts]e|[nv]os|lh[eoa]s?|[mt][oa]s?|á|ás|ão|ei|emos|eis|ia[sm]?|íamos")


def other_spellings(word: str) -> set[str]:
    """Each change alone, since `contactável` keeps what `actual` lost, and all of them together."""
    found: set[str] = set()
    if not _ANY_RULE.search(word):
        return found
    wholly = word
    for pattern, today in _RULES:
        for match in pattern.finditer(word):
            found.add(word[: match.start()] + match.expand(today) + word[match.end() :])
        if found:
            wholly = pattern.sub(today, wholly)
    return {*found, wholly} - {word}
