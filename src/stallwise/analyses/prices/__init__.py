"""Prices: a suggestion for each listing, regressions, and categories partly pooled."""
