"""The commands' jobs as functions. Each imports what is heavy only when it is called."""
