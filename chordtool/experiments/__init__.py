"""The papers' experiments and the measures of retrieval."""
