"""In an experiment, an agent buys a few measurements of a workflow and predicts all its configurations."""
