"""The directions that the data propose, and their refinement."""
