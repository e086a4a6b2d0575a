"""Descriptions without their boilerplate, and the listings that read alike."""
