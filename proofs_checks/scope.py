"""What the claims leave out."""

NOT_COVERED: tuple[str, ...] = ()
