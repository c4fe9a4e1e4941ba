"""Search a music collection by its harmony."""

__version__ = "0.1.0"
