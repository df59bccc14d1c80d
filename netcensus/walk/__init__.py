"""A random walk: its steps and estimates, which have no clock or store, and what runs them on a side census."""
