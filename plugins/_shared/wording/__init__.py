"""Quoting, rewording and matching sentences."""
