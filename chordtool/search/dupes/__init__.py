"""Groups of copies and versions: songs joined by hits that chance does not explain."""
