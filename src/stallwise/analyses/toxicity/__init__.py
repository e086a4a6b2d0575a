"""Toxic comments, for any set of labels."""
