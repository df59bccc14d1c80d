"""Failures that a command reports in one line, without a traceback."""

import errno
import os
import re
import sys
from collections.abc import Callable


class UsageError(Exception):
    """A mistake of the user's. The message names the cause and the remedy. Commands exit with 2."""


class StorageError(Exception):
    """The store or the frontier cannot be used, and waiting will not help: a full disk, a damaged file."""


class StorageAway(StorageError):
    """The store or the frontier does not answer now. The same call may be repeated, and may then succeed."""


def exit_status(command: Callable[[], int]) -> int:
    """Run a command, and turn the failures that are no fault of the program's into a line and a status."""
    try:
        return command()
    except UsageError as error:
        status, message = 2, str(error)
    except StorageError as error:
        status, message = 1, str(error)
    except KeyboardInterrupt:
        status, message = 130, "Interrupted."
    except BrokenPipeError:  # As in `netcensus status | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            status, message = 1, "The disk is full. Free some space and run the same command again: nothing is lost."
        elif error.errno in (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EISDIR, errno.EEXIST) and error.filename:
            status, message = 2, f"Cannot use {error.filename}: {error.strerror}. Choose another place."
        else:
            raise
    # A mistyped command is quoted back, and may hold a server's password.
    message = re.sub(r"(?i)\b((?:mongodb|redis)[\w+]*:/+).*@", r"\1…@", message)
    print(f"netcensus: {message}", file=sys.stderr)
    return status
