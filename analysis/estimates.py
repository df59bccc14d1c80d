"""What a sample says of all the domains that it was drawn from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Final

import numpy as np
from scipy import sparse

from netcensus.sample import SAMPLE
from netcensus.sample.estimate import VERY_SKEWED, Interval, Observed, concentration, estimate
from netcensus.tables import Row

from .privacy import hide_contacts

if TYPE_CHECKING:
    from .census import Census

TOTALS: Final = ("resources", "unique_resources", "html_pages", "bytes", "sites", "domains")
# The total that each figure's shares are of.
WHOLES: Final = {
    "by_type": "unique_resources",
    "bytes_by_type": "bytes",
    "by_year": "unique_resources",
    "html_features": "html_pages",
    "server_software": "sites",
}
FEW: Final = 30  # Drawn domains. An interval that rests on fewer is rough.

# Only the commonest servers, since each site may invent a name.
_CELLS: Final = """
    WITH tallies AS MATERIALIZED (FROM sample_tallies)
    SELECT
        figure, label, sample_stratum, amount,
        dense_rank() OVER (PARTITION BY sample_stratum ORDER BY domain) - 1 AS place
    FROM tallies
    WHERE figure != 'server_software' OR label IN (
        SELECT label FROM tallies WHERE figure = 'server_software'
        GROUP BY label ORDER BY sum(amount) DESC, label LIMIT 10
    )"""


def design(facts: Mapping[str, Any]) -> dict[str, Any] | None:
    """What may be published of the draw. None for a census that is no sample."""
    sample = facts.get(SAMPLE)
    return sample and {name: sample[name] for name in ("share", "seed", "domains", "drawn", "stratified_by", "strata")}


def estimates(census: "Census") -> dict[str, Any] | None:
    """The `design`, with `rows` of estimates and what qualifies them."""
    if not (sample := design(census.manifest)):
        return None
    keys, strata = _observed(census, sample["strata"])
    wholes = [keys.index(("totals", WHOLES.get(figure, label))) for figure, label in keys]
    everything = sparse.vstack([stratum.values for stratum in strata])
    counted, holders = everything.sum(axis=0), (everything > 0).sum(axis=0)
    by_chance = sum((values > 0).sum(axis=0) * (values.shape[0] < domains) for domains, values in strata)
    is_partial = sample["drawn"] < sample["domains"]
    rows = [
        {"figure": figure, "label": hide_contacts(label), "counted": int(counted[column])}
        | _bounds(total, ("estimate", "low", "high"), None)
        | _bounds(share if figure in WHOLES else None, ("share", "share_low", "share_high"), 6)
        | {"domains": int(holders[column]), "rough": is_partial and bool(np.asarray(by_chance)[column] < FEW)}
        for column, ((figure, label), (total, share)) in enumerate(zip(keys, estimate(strata, wholes), strict=True))
    ]
    skew = round(concentration(strata, TOTALS.index("resources")), 6)
    return sample | {"concentration": skew, "very_skewed": is_partial and skew >= VERY_SKEWED, "rows": rows}


def summary(sample: dict[str, Any]) -> dict[str, Any]:
    """For summary.json: the estimates by figure and label."""
    figures: dict[str, dict[str, Row]] = {figure: {} for figure in ("totals", *WHOLES)}
    for row in sample["rows"]:
        cells = {name: cell for name, cell in row.items() if name not in ("figure", "label") and cell is not None}
        figures[row["figure"]][row["label"]] = cells
    return {name: value for name, value in sample.items() if name != "rows"} | {"estimates": figures}


def estimated_types(sample: dict[str, Any]) -> list[Row]:
    """In the form of the metric `types`."""
    rows = sorted((row for row in sample["rows"] if row["figure"] == "by_type"), key=lambda row: -row["share"])
    whole = sum(row["estimate"] for row in rows)
    return [row | {"count": row["estimate"], "denominator": whole} for row in rows]


def _observed(census: "Census", strata: list[Row]) -> tuple[list[tuple[str, str]], list[Observed]]:
    """Each column's figure and label, and the strata. A drawn domain that holds nothing is a row of zeros."""
    cells = census.sql(_CELLS)
    found: dict[Any, Any] = cells.groupby(["figure", "label"]).indices
    keys = [("totals", name) for name in TOTALS]
    keys += sorted(key for key in found if key[0] != "totals")
    columns = np.zeros(len(cells), int)
    for column, key in enumerate(keys):
        columns[found.get(key, [])] = column
    numbers, places = cells["sample_stratum"].to_numpy(int), cells["place"].to_numpy(int)
    amounts = cells["amount"].to_numpy(float)
    observed = []
    for number, stratum in enumerate(strata, 1):
        own = numbers == number
        values = sparse.csc_array((amounts[own], (places[own], columns[own])), shape=(stratum["drawn"], len(keys)))
        observed.append(Observed(stratum["domains"], values))
    return keys, observed


def _bounds(interval: Interval | None, names: tuple[str, str, str], digits: int | None) -> Row:
    return dict(zip(names, [round(value, digits) for value in interval] if interval else [None] * 3, strict=True))
