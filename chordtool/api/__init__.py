"""Each job, checked and wired once, for the command line and for Python. Heavy imports wait for a call."""
