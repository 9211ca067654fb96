"""Cleaning, sentences and headings: functions from text to text."""
