"""Summaries as text, tables and pages."""
