"""The `spikecheck` command: its arguments, the files that it reads and writes, and the report."""
