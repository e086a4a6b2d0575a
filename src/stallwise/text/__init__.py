"""The text layer that prices, deals, similar listings and toxicity share."""
