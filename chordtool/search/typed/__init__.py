"""Our ranking for a typed progression. docs/ranking.md gives the scale."""
