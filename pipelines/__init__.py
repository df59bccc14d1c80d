"""Pipelines say where results go."""
