"""Failures that a command reports in one line, without a traceback."""


class UsageError(Exception):
    """A mistake of the user's. The message names the cause and the remedy. Commands exit with 2."""


class StorageError(Exception):
    """The store or the frontier cannot be used, and waiting will not help: a full disk, a damaged file."""


class StorageAway(StorageError):
    """The store or the frontier does not answer now. The same call may be repeated, and may then succeed."""
