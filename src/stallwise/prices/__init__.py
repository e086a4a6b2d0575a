"""Prices by category, partly pooled."""
