"""A request that the site will not answer."""


class Refusal(Exception):
    """`reason` names a text under `site.refusals`, which gets the `values`."""

    def __init__(self, status: int, reason: str, /, **values: object) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.values = values
