"""Spiders say which URLs to visit."""
