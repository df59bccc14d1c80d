"""Replay a census in simulated time, to learn what the next one will cost. See docs/simulating.md."""
