"""Ordinary least squares on ln(1 + price), for any list of formulas."""
