"""These workflows compute the shipped suites' tables. They need the extra `workflows`."""
