"""A price for every listing, with an interval."""
