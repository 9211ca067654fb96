"""Summarize scientific papers. The public API is `toolkit.core`."""

__version__ = "0.1.0"
