"""What `validate --base` adds: what a submission may change, and what it does to the boards."""
