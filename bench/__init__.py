"""Speed and size, measured as ratios to a baseline in the same run. docs/performance.md has the figures."""
