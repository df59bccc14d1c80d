"""NetCensus takes the census of a country's web."""

__version__ = "0.2.0"
