"""The relay is an outside agent's only way to its model. It holds the key and writes the trace."""
