"""Trains the native engine's decoder: `python -m training.train`."""
