"""Shows Excel's day numbers as dates, times and durations. Names of months and days are in English."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from mediacrawl_extractors.text.dates import MONTHS

EPOCH, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
# Excel counts a 29 February 1900 that never was, so earlier days are off by one.
FALSE_LEAP_DAY = 60
BUDDHIST_ERA = 543
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TIME_TOKEN = re.compile(r"y+|m+|d+|h+|s+|e+|g+|bb+|a{3,}|am/pm|a/p|上午/下午|\[(?:h+|m+|s+)\]", re.IGNORECASE)
SECONDS_IN = {"h": 3600, "m": 60, "s": 1}

# Takes the moment, and the seconds since day zero.
Piece = Callable[[datetime, int], str]


def is_time_token(token: str) -> bool:
    return bool(TIME_TOKEN.fullmatch(token))


def literal(token: str) -> str:
    """What a token of a format code shows when it is no placeholder."""
    if len(token) == 1:
        return token
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def serial_of(moment: datetime, from_1904: bool) -> float:
    days = (moment.replace(tzinfo=None) - (EPOCH_1904 if from_1904 else EPOCH)) / timedelta(days=1)
    return days - 1 if 1 <= days <= FALSE_LEAP_DAY and not from_1904 else days


def time_formatter(tokens: list[str], from_1904: bool) -> Callable[[float], str]:
    pieces = [_piece(tokens, at) for at in range(len(tokens))]
    ticks_a_second = 10 ** min(tokens.count("0"), 3)

    def show(days: float) -> str:
        seconds = round(days * 86400 * ticks_a_second) / ticks_a_second
        epoch = EPOCH_1904 if from_1904 else EPOCH + timedelta(days=0 <= days < FALSE_LEAP_DAY)
        moment = epoch + timedelta(seconds=seconds)
        return "".join([piece(moment, int(seconds)) for piece in pieces])

    return show


def _piece(tokens: list[str], at: int) -> Piece:
    token = tokens[at].lower()
    if token == "0":
        place = tokens[:at].count("0")
        return lambda moment, _: f"{moment.microsecond:06}"[place : place + 1]
    if not is_time_token(token):
        text = literal(tokens[at])
        return lambda _moment, _seconds: text
    if token[0] == "[":
        return lambda _, seconds: str(seconds // SECONDS_IN[token[1]]).zfill(len(token) - 2)
    if "/" in token:
        return lambda moment, _: tokens[at].split("/")[moment.hour >= 12]
    letter, width = token[0], len(token)
    if letter in "ye":
        return lambda moment, _: str(moment.year)[2 if token in ("y", "yy") else 0 :]
    if letter == "b":
        return lambda moment, _: str(moment.year + BUDDHIST_ERA)[2 if width == 2 else 0 :]
    if letter == "g":
        # Years are given in the common era, so another era's name would mislead.
        return lambda _moment, _seconds: ""
    if letter in "da" and width > 2:
        return lambda moment, _: WEEKDAYS[moment.weekday()][: 3 if width == 3 else None]
    if letter == "m" and width > 2:
        return lambda moment, _: MONTHS[moment.month - 1].split()[0].title()[: {3: 3, 5: 1}.get(width)]
    if letter == "h" and any(each.lower() in ("am/pm", "a/p", "上午/下午") for each in tokens):
        return lambda moment, _: str(moment.hour % 12 or 12).zfill(width)
    unit = {"d": "day", "h": "hour", "s": "second"}.get(letter) or ("minute" if _is_minute(tokens, at) else "month")
    return lambda moment, _: str(getattr(moment, unit)).zfill(width)


def _is_minute(tokens: list[str], at: int) -> bool:
    """An "m" means minutes after hours or before seconds, and otherwise the month."""
    before, after = (
        [token.lower().lstrip("[")[0] for token in side if is_time_token(token)]
        for side in (tokens[:at], tokens[at + 1 :])
    )
    return before[-1:] == ["h"] or after[:1] == ["s"]
