"""An exact hash of what a page says, less what clocks, counters and tokens add to it."""

import re
from typing import Final

from xxhash import xxh3_64_hexdigest

_NUMBER: Final = r"\d(?:[\d.,]{0,20}\d)?"
_AMOUNT: Final = re.compile(rf"[€$£] ?{_NUMBER}|{_NUMBER} ?(?:[€$£%]|eur(?:os?)?\b)", re.IGNORECASE)
_WORD: Final = re.compile(r"\w[\w+/=-]*")
# Any digit, a hexadecimal string, or a long one with capitals inside.
_VOLATILE: Final = re.compile(r"\d|^[a-fA-F]{8,}$|^(?=.{16}).+[a-z][A-Z]")
# Words that turn over with a clock or a counter, in Portuguese and English. They are left out only near a number.
_TURNING: Final = re.compile(
    r"jan(?:eiro|uary)?|fev(?:ereiro)?|feb(?:ruary)?|mar(?:ço|ch)?|abr(?:il)?|apr(?:il)?|maio?|may|jun(?:ho|e)?"
    r"|jul(?:ho|y)?|ago(?:sto)?|aug(?:ust)?|set(?:embro)?|sep(?:tember)?|out(?:ubro)?|oct(?:ober)?"
    r"|nov(?:embro|ember)?|dez(?:embro)?|dec(?:ember)?"
    r"|(?:segunda|terça|quarta|quinta|sexta)(?:-feira)?|sábado|domingo|seg|ter|qua|qui|sex|sáb|dom"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun|am|pm"
    r"|(?:segundo|minuto|hora|dia|semana|ano|second|minute|hour|day|week|month|year)s?|mês|meses"
    r"|(?:visita|visitante|utilizador|visit|visitor|view|user)(?:e?s)?",
    re.IGNORECASE,
)
_NEAR: Final = 2  # Words.


def text_digest(text: str) -> str:
    """Numbers count only as prices and percentages: nothing else tells them from a counter."""
    words = _WORD.findall(text)
    volatile = {place for place, word in enumerate(words) if _VOLATILE.search(word)}
    near = {place + step for place in volatile for step in range(-_NEAR, _NEAR + 1)}
    kept = [
        word
        for place, word in enumerate(words)
        if place not in volatile and not (place in near and _TURNING.fullmatch(word))
    ]
    return xxh3_64_hexdigest(" ".join([*kept, *_AMOUNT.findall(text)]).encode(errors="replace"))
