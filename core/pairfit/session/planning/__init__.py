"""Before a search begins: its plan, the levels that fit, and what it should come to."""
