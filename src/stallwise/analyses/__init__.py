"""One package for each analysis. None imports another; prices and deals share listing_model."""
