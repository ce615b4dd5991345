"""How an agent got to its answer, read from its trace: process metrics, markers and audits."""
