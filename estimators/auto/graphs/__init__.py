"""The search in a graph or a sparse matrix, which is never made dense."""
