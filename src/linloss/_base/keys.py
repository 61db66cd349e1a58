"""The one rule that makes a value into a level of a category, or into the key of a group.

Every source and every saved model goes through it, so 7, 7.0 and "7" are the same level.
"""

import datetime
import numbers
import re
import unicodedata
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Message, value_error

_BOOLEANS = {"true": True, "false": False}
# A leading zero marks a code, such as a postcode, which stays text. R writes 100000 as 1e+05.
_WHOLE_NUMBER = r"(0|-?[1-9][0-9]{0,38})(?:\.0+|,00?)?|-?[1-9](?:\.[0-9]+)?e\+[0-9]{2}"
_LINE_THAT_IS_NO_WORD = r"\n(?:[^A-Za-z]|(?i:true|false)\n)"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}[-+:.0-9Z]*)?"


def as_level(value: Any) -> Hashable:
    """Give text, an integer or a boolean, or None for a missing value. Refuse anything else.

    >>> [as_level(value) for value in (" Lyon ", "7.0", 7.0, "01000", "TRUE", "")]
    ['Lyon', 7, 7, '01000', True, None]
    """
    if isinstance(value, str):
        return _from_text(value)
    if type(value) is int or type(value) is bool or value is None:
        return value
    if isinstance(value, bytes):
        text = value.decode(errors="replace")  # Raw identifiers must lose none of their bytes.
        return (
            _from_text(text) if text.isprintable() and "\ufffd" not in text else f"0x{value.hex()}"
        )
    if isinstance(value, np.bool_):
        return bool(value)
    if type(value).__name__ in ("Interval", "Period"):  # These come from pandas.
        return _from_text(str(value))
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, datetime.date | np.datetime64):
        raise value_error("a date is not a level: write it as text, or keep only its year or month")
    if not isinstance(value, numbers.Number) or isinstance(value, complex | np.timedelta64):
        raise value_error(
            "a key must be text, a whole number or a boolean, and not a {kind}",
            kind=type(value).__name__,
        )
    number: Any = value
    if number != number:
        return None
    if abs(number) == np.inf or number != int(number):
        raise ValueError(not_whole())
    return int(number)


def as_group_key(value: Any) -> Hashable:
    """Do as `as_level` does, and take dates and times too."""
    if isinstance(value, str):
        key = _from_text(value)
        if isinstance(key, str) and key[4:5] == "-" and re.fullmatch(_DATE, key):
            with suppress(ValueError):
                return _from_time(datetime.datetime.fromisoformat(key))
        return key
    if not isinstance(value, datetime.date | np.datetime64):
        return as_level(value)
    if value != value:
        return None
    if isinstance(value, np.datetime64):
        time = value.astype("datetime64[us]")
        is_finer, value = time != value, time.item()
    else:
        is_finer = getattr(value, "nanosecond", 0) > 0
    if is_finer:
        raise value_error("a time must be a whole number of microseconds to be a key: round it")
    return _from_time(value) if isinstance(value, datetime.datetime) else value


def _from_time(time: datetime.datetime) -> datetime.date:
    """Midnight with no zone is its date. A zone gives way to its offset, since an hour that
    summer time repeats would else be equal to itself."""
    if (offset := time.utcoffset()) is not None:
        return datetime.datetime.combine(time.date(), time.time(), datetime.timezone(offset))
    if time.time() == datetime.time():
        return time.date()
    return datetime.datetime.combine(time.date(), time.time())


def are_keys_as_they_stand(values: Sequence[Any]) -> bool:
    """Tell quickly that the rule would change none of these: all are integers, or plain words."""
    kinds = set(map(type, values))
    if kinds != {str}:
        return kinds == {int}
    characters, lines = "".join(values), "\n".join(["", *values, ""])
    is_plain = characters.isascii() and characters.isprintable() and " \n" not in lines
    return is_plain and not re.search(_LINE_THAT_IS_NO_WORD, lines)


def not_whole() -> str:
    return Message(
        "a number must be whole to be a key: round it, or put a letter before it if it is a code"
    )


def _from_text(text: str) -> Hashable:
    text = str.rstrip(text, "\0").strip()  # Exports of fixed width pad with NUL.
    if not text.isascii():  # An accent may be stored within its letter, or after it.
        return unicodedata.normalize("NFC", text) or None
    if text[-1:].isdigit() and text[0] <= "9":
        if not (whole := re.fullmatch(_WHOLE_NUMBER, text)):
            return text
        return int(whole[1]) if whole[1] else int(float(text)) if float(text) % 1 == 0 else text
    return _BOOLEANS.get(text.lower(), text or None)


def as_text(key: Hashable) -> str:
    """Write a key so that the rule reads it back as the same one."""
    return str(key).lower() if isinstance(key, bool) else str(key)


def ranks(keys: Sequence[Hashable]) -> NDArray[np.intp]:
    """Give each key's place once sorted: as numbers or as times if all are, and else as text."""
    order: Any
    if (kinds := set(map(type, keys))) <= {int, bool}:
        numbers = np.array(keys)  # NumPy would round integers from 2⁶³ on into floats.
        order = np.argsort(np.array(keys, object) if numbers.dtype.kind == "f" else numbers)
    elif kinds == {datetime.datetime} and all(key.tzinfo for key in keys):  # type: ignore[attr-defined]
        order = np.argsort(np.array(keys, object))
    else:
        texts: Any = keys if kinds == {str} else list(map(as_text, keys))
        order = sorted(range(len(keys)), key=texts.__getitem__)
    places = np.empty(len(keys), np.intp)
    places[order] = np.arange(len(keys))
    return places
