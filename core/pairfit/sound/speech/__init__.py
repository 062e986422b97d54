"""Find the speech in a clinic's own recording: its channel, its span and its level."""
