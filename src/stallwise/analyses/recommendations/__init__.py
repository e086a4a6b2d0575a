"""Ten listings for each user, from ratings and purchases."""
