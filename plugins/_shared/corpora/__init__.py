"""The record layouts of published corpora."""
