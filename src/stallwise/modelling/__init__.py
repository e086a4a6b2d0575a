"""What every analysis shares: the method interface, held-out evaluation, the model store and the run log."""
