"""Solvers, top-k selection and neighbor search, on arrays. Nothing here knows of a marketplace."""
