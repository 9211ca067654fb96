"""Scores, comparisons and human studies."""
