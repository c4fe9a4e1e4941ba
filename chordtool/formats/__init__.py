"""One reader and writer for each text format."""
