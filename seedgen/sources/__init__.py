"""Readers of the files and transfers that name hosts. Each yields normalised names, whatever their scope."""
