"""What counts as an int, and as many."""

from collections.abc import Iterable
from operator import index
from typing import Any, SupportsIndex

from ._library import at_index

# These are iterable, but nobody who passes one means its characters.
_TEXT = (str, bytes, bytearray)


def is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, _TEXT)


def as_list(values: Any) -> list[Any] | tuple[Any, ...]:
    """The elements of an iterable, which is read once."""
    if not is_many(values):
        raise TypeError(f"expected an iterable of numbers, not {type(values).__name__}")
    return values if isinstance(values, list | tuple) else list(values)


def integers(values: Any) -> list[int]:
    """A new list of plain ints: no subclass, and so no bool."""
    elements = as_list(values)
    converted: list[int] = []
    try:
        converted.extend(map(index, elements))
    except TypeError as error:
        raise at_index(error, len(converted)) from None
    return converted


def integer_or_integers(value: Any) -> int | list[int]:
    try:
        return index(value)
    except TypeError:
        if not is_many(value):
            raise
    return integers(value)


def within(name: str, value: SupportsIndex, least: int, most: int) -> int:
    if not least <= (number := index(value)) <= most:
        raise ValueError(f"{name} must be from {least} to {most}")
    return number


def checked_reps(reps: SupportsIndex) -> int:
    return within("reps", reps, 1, 2**31 - 1)
