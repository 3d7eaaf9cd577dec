"""The log of a world's history, and the times that name its commits."""

import warnings
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from ._errors import InvalidError

if TYPE_CHECKING:
    from ._native import Entry

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
COLUMNS = ("commit", "time", "author", "note", "tags")


class Log(list["Entry"]):
    """A list of entries, newest first."""

    def columns(self) -> dict[str, list[Any]]:
        """The commit, time, author, note and tags of each entry, as a DataFrame takes them."""
        return {name: [getattr(entry, name) for entry in self] for name in COLUMNS}


def is_datetime(revision: object) -> bool:
    return isinstance(revision, datetime)


def from_1970(time: object) -> tuple[bool, timedelta]:
    """Returns whether the time is before 1970, and how far it is from then."""
    if isinstance(time, str):
        try:
            time = datetime.fromisoformat(time.upper())
        except ValueError as error:
            raise InvalidError(f"{time!r} is no RFC 3339 time: {error}") from None
    if not isinstance(time, datetime):
        raise TypeError(f"a time is a datetime or an RFC 3339 text, not {type(time).__name__}")
    if time.utcoffset() is None:
        raise InvalidError(f"the time {time} has no zone: for local time, call its `astimezone()`")
    return time < EPOCH, abs(time - EPOCH)


def time_at(since_1970: timedelta) -> datetime:
    return EPOCH + since_1970


def checked_age(age: object) -> timedelta:
    if not isinstance(age, timedelta) or age <= timedelta(0):
        raise InvalidError(f'`keep` is "all", "none" or a positive timedelta, not {age!r}')
    return age


def warn_of_layers_left_out(names: list[str]) -> None:
    message = f"skipped the layers {sorted(set(names))}, which are left out of history"
    warnings.warn(message, RuntimeWarning, stacklevel=2)
