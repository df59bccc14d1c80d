"""Totals and shares for all domains from those that were drawn, with 95% intervals.

Each drawn domain stands for its part of its stratum. The intervals are a studentised bootstrap of domains within
strata, rescaled for drawing without replacement (Rao and Wu, 1988). Unlike an estimate plus or minus two standard
errors, they reach further upwards where sizes are skewed.
"""

import math
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Numbers = NDArray[np.float64]

RESAMPLES: Final = 999
VERY_SKEWED: Final = 0.55  # The `concentration` from which the intervals cannot be trusted.
_TOP: Final = 0.05
_TAILS: Final = (0.025, 0.975)
_LEAST_SPREAD: Final = 0.1  # Of the sample's. A resample that happens to have none would make an interval endless.
_CELLS_AT_ONCE: Final = 4_000_000


class Observed(NamedTuple):
    """One stratum. `values` has a row for each drawn domain, dead ones too, and a column for each thing counted."""

    domains: int
    values: Any  # An array, dense or sparse.


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class _Moments(NamedTuple):
    """A row for the sample itself and one for each resample."""

    totals: Numbers
    variances: Numbers
    covariances: Numbers  # With the column's whole.


def estimate(strata: Sequence[Observed], wholes: Sequence[int]) -> list[tuple[Interval, Interval | None]]:
    """The total of each column, and its share of the column that `wholes` names for it, unless that one is zero."""
    of = np.asarray(wholes)
    random = np.random.default_rng(0)
    totals, variances, covariances = sum(np.array(_moments(stratum, of, random)) for stratum in strata)  # type: ignore[misc]
    counted = sum(np.asarray(stratum.values.sum(axis=0)) for stratum in strata)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.nan_to_num(totals / totals[:, of], posinf=0, neginf=0)
        spread = variances - 2 * shares * covariances + shares**2 * variances[:, of]
        share_variances = np.nan_to_num(spread / totals[:, of] ** 2, posinf=0, neginf=0)
    # What was counted is there for certain.
    of_totals, of_shares = _intervals(totals, variances, counted, np.inf), _intervals(shares, share_variances, 0, 1)
    return [(of_totals[column], of_shares[column] if totals[0, whole] else None) for column, whole in enumerate(of)]


def concentration(strata: Sequence[Observed], column: int) -> float:
    """The estimated share of a total that the largest twentieth hold, among the domains that have any."""
    parts = [sparse.csc_array(stratum.values)[:, [column]].data for stratum in strata]
    weights = np.repeat([domains / values.shape[0] for domains, values in strata], [len(part) for part in parts])
    sizes = np.concatenate(parts)
    if not sizes.any():
        return 0.0
    order = np.argsort(-sizes, kind="stable")
    domains, held = (np.append(0, np.cumsum(terms[order])) for terms in (weights, weights * sizes))
    return float(np.interp(_TOP * domains[-1], domains, held) / held[-1])


def _moments(stratum: Observed, wholes: NDArray[np.int64], random: np.random.Generator) -> _Moments:
    values = sparse.csc_array(stratum.values, dtype=float)
    drawn, columns = values.shape
    if drawn == stratum.domains:
        nothing = np.zeros((RESAMPLES + 1, columns))
        return _Moments(nothing + values.sum(axis=0), nothing, nothing)
    terms = sparse.hstack([values, values * values, values * values[:, wholes]]).T.tocsr()
    sums = [terms @ np.ones((drawn, 1))]
    step = max(1, _CELLS_AT_ONCE // drawn)
    for done in range(0, RESAMPLES, step):
        count = min(step, RESAMPLES - done)
        cells = random.integers(drawn, size=(drawn, count)) * count + np.arange(count)
        sums.append(terms @ np.bincount(cells.ravel(), minlength=drawn * count).reshape(drawn, count))
    means, squares, products = np.split(np.hstack(sums).T / drawn, 3, axis=1)
    undrawn = 1 - drawn / stratum.domains
    rescaled = means[0] + math.sqrt(undrawn * drawn / (drawn - 1)) * (means - means[0])
    factor = stratum.domains**2 * undrawn / (drawn - 1)
    return _Moments(
        stratum.domains * rescaled, factor * (squares - means**2), factor * (products - means * means[:, wholes])
    )


def _intervals(values: Numbers, variances: Numbers, least: Any, most: float) -> list[Interval]:
    errors = np.sqrt(variances.clip(min=0))
    point, error = values[0], errors[0]
    scale = np.maximum(errors[1:], _LEAST_SPREAD * error)
    pivots = np.divide(values[1:] - point, scale, out=np.zeros_like(scale), where=scale > 0)
    below, above = np.quantile(pivots, _TAILS, axis=0, method="weibull")
    low, high = (point - above * error).clip(least, point), (point - below * error).clip(point, most)
    return [Interval(*map(float, three)) for three in zip(point, low, high, strict=True)]
