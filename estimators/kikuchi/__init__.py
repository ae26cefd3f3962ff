"""The symmetric difference matrix of Wein's slides "The Kikuchi Hierarchy and Tensor PCA", and what is built on it."""

from .entries import Clauses
from .operator import KikuchiOperator, kikuchi_operator
from .refutation import Refutation, refute
from .voting import odd_votes, voting_matrix

__all__ = ["Clauses", "KikuchiOperator", "Refutation", "kikuchi_operator", "odd_votes", "refute", "voting_matrix"]
