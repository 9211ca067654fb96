"""Errors, files and batches: what any program needs."""
