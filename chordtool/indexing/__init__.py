"""Keeping a store in step with its inputs."""
