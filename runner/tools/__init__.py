"""This package holds the tools that a model is given for an experiment, and their limits."""
