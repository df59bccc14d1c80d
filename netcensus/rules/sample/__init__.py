"""A census by sample: the draw (`design`) and what follows from it for the whole (`estimate`).

See docs/methods/estimates.md#a-sample-of-domains.
"""

from typing import Final

SAMPLE: Final = "sample"  # Names the draw among the notes of a census, and in its manifest.
NOT_SAMPLED: Final = "not_sampled"  # The `reason` of a `limit` URL in a domain that was not drawn.
