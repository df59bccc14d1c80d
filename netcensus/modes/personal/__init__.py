"""The personalised web: sites where the operator has an account. See docs/guide/personal.md."""

from typing import Final

from netcensus.model.facts import Facts

PERSONAL: Final = "personal"  # Its stratum.
# The accounts reach the workers among the workspace's given settings, of which no census keeps any but its own.
ACCOUNTS: Final = "PERSONAL_ACCOUNTS"
SIGN: Final = "sign"  # The visit's mark that puts credentials in its next request.
LINK_TEXT: Final = "link_text"  # The kind of note that holds what a waiting URL's links say.
# Reasons of `limit`.
NEVER: Final = "never"
NOT_ALLOWED: Final = "not_allowed"
UNCONFIRMED: Final = "session_unconfirmed"


class PersonalFacts(Facts):
    marks: dict[str, str] = {}  # By origin, a few digits that change with the credentials.
    forgiven_at: float = 0.0  # Refusals from before are forgotten.
    run: float = 0.0  # When the latest run began.
