"""Replay a census in simulated time, to learn what the next one will cost. See docs/guide/simulate.md.

Each limit has a floor, the least time that it alone would allow, and the highest is said to bind. A very large census
is replayed as an even sample of its addresses. The floors of the largest site and the busiest address still come from
the whole, but a large site that is found late can be missed.
"""
