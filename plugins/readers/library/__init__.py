"""Exports of reference managers. Each entry is a paper, read from its attachment or else from its abstract."""
