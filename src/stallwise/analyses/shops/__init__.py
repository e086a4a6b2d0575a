"""Shops that share buyers: neighbors, segments and a map."""
