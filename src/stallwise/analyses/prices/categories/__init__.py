"""Hierarchical models of ln(price) by category."""
