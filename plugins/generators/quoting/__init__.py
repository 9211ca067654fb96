"""Generators that quote the paper, each choosing its sentences with a small network of its own."""
