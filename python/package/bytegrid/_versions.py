"""Naming a commit by its source and its version, so that another process can read it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from . import _native
from ._errors import InvalidError, VersionError

ADVICE = "read a backup, which never changes: `snapshot.backup(path)`, then `bytegrid.open(path)`"


class Address(NamedTuple):
    # A path, a URL, or the bytes of a file.
    source: str | bytes
    version: bytes
    commit: int
    storage_options: dict[str, Any] | None = None


def address(snapshot: _native.Snapshot) -> Address:
    version, commit = snapshot.version, snapshot.commit
    if snapshot.path is not None:
        return Address(str(snapshot.path), version, commit)
    match snapshot._origin:
        case None:
            raise InvalidError(f"other processes cannot read a world in memory: {ADVICE}")
        case bytes(data):
            return Address(data, version, commit)
        case remote:
            return Address(remote.url, version, commit, remote.options)


def reopen(wanted: Address, cache: int | None = None) -> _native.Snapshot:
    found = _native.open(wanted.source, cache=cache, storage_options=wanted.storage_options)
    # A commit that is not kept is reported below, as another version.
    with suppress(InvalidError):
        found = found.as_of(wanted.commit)
    if not found._has_version(wanted.version):
        raise VersionError(
            f"{str(found.path or found._origin.name)!r} holds another version, at commit "
            f"{found.commit}, than the one that was to be read, at commit {wanted.commit}: {ADVICE}"
        )
    return found


def reduce(snapshot: _native.Snapshot) -> tuple[Callable[..., Any], tuple[Address]]:
    return reopen, (address(snapshot),)
