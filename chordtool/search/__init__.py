"""Queries, ranking and significance."""
