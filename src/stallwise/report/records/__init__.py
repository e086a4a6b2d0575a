"""What the search finds and the panels show: the figures of each listing, shop and user, and their details.

Each has a number, by which the most wanted come first. Details are apart, so that they can run out before the figures.
"""
