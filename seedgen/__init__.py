"""Finds the sites from which a census starts."""
