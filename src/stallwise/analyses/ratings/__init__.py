"""Ratings adjusted for how few votes they rest on."""
