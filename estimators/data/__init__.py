"""A user's data as the methods read it: graphs, gaps, lists of entries and their transforms; and the result."""
