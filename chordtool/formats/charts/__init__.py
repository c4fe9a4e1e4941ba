"""Readers of chord charts. Each fills the one model of `harmony.chart`."""
