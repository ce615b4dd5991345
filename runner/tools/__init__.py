"""The tools that a model is given for an experiment, and the limits that they run under."""
