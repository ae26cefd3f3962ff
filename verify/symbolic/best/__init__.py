"""The best polynomial of a given degree, for telling a model from a null or for estimating a target.

Nothing is lost by averaging a polynomial over the relabelings of the vertices. So the best one is a combination of
templates, and its value is c' G^-1 c, where G holds their second moments and c their means.

`templates` lists a basis. Under a null with independent entries, `independent` makes G diagonal with the orthogonal
polynomials of `entries`. Otherwise `projection` takes G from `gram` or `expansion`, and `solving` inverts it exactly.
"""

from .optima import advantage, best_estimator
from .results import Advantage, BestEstimator

__all__ = ["Advantage", "BestEstimator", "advantage", "best_estimator"]
