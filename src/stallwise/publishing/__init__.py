"""Copying the marts that are built and tested into a file of their own, which readers never block."""
