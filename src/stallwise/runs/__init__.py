"""What every analysis shares: its interface, held-out evaluation, the choice of method and the refit policy."""
