"""Devices, downloaded models and checkpoints."""
