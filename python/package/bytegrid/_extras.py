"""The packages that only some calls need."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Adds the remedy to a failed import."""
    try:
        yield
    except ImportError as error:
        message = f"{error}: this call needs the extra `bytegrid[{extra}]`"
        raise ImportError(message, name=error.name) from error
