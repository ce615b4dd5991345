"""An outside agent's only way to its model. It holds the key, applies the plan and writes the trace."""
