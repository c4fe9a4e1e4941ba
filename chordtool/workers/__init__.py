"""The process pool and the cluster."""
