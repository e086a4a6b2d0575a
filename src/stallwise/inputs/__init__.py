"""From the user's files to raw tables of text. Types, cleaning and duplicates are left to SQL."""
