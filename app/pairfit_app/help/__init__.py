"""The Help menu's windows: the manual, and About."""
