"""Reads a tooling study: how its entries line up, what its episodes took, and what each revision changed."""
