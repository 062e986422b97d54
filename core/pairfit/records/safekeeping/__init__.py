"""Backups, restoring them, and recovering what is left of a damaged file."""
