"""The one judgement of whether data hold a spike, which `recover` and `detect` both report.

A spike shifts the entries' means. A transform of the entries sees that, but also any other difference between their
laws, such as a scale or a skew that follows a pattern. Only the linear score on held-out entries sees shifts alone, so
nothing is evidence without it. What a transform can do is to fix the direction and the size of the shift beforehand:
the linear score then has one prediction to confirm and no search to pay for. docs/evidence.md has the argument.
"""

from dataclasses import dataclass, replace

from .holdout import FOLDS, Score

LEVEL = 0.004  # evidence is a p-value of at most this: under 1 in 200, which no default number of shuffles reaches
UNREMARKABLE = 0.2  # a p-value above this is no discovery, so it is spared the checks that could only raise it
_AGREEMENT = 3.0  # standard errors within which the linear score must find the shift that a transform implies
_AMPLE = 6.0  # standard errors of an implied shift that the linear score can hardly fail to confirm
_SURPRISE = 30  # the factor on the p-value of a linear score whose direction was fixed, but not its size or sign

NO_EVIDENCE = "no evidence of a spike: on entries that were held out, the vector does no better than chance"
LAWS_DIFFER = (
    "no evidence of a spike: the entries' laws differ along the vector, say in scale or skew, but their means do not"
)
CANNOT_TELL = (
    "the data cannot tell whether this is a spike: the entries' laws differ along the vector, as they would with a "
    "spike in noise of one law, but so faint a shift of the means is also within chance for noise whose laws differ"
)
HAS_MEAN = (
    "the data cannot tell whether this is a spike: one whose coordinates have a large mean, like the vector's, differs "
    "little from a constant with row effects"
)


@dataclass(frozen=True)
class Judgement:
    """A p-value for "the entries are independent and have one mean", or None if the data cannot tell."""

    p_value: float | None
    reason: str = ""  # why there is no evidence, if there is none

    @classmethod
    def at(cls, p_value: float) -> "Judgement":
        p_value = min(max(float(p_value), 1e-300), 1.0)
        return cls(p_value, "" if p_value <= LEVEL else NO_EVIDENCE)

    @property
    def evidence(self) -> bool | None:
        return None if self.p_value is None else self.p_value <= LEVEL

    @property
    def has_structure(self) -> bool:
        """Whether the means surely vary, by a spike or else by row effects."""
        return bool(self.evidence) or self.reason == HAS_MEAN


@dataclass(frozen=True)
class Scores:
    """What the held-out entries say of the direction that won a search. Its sign is taken to be positive."""

    linear: Score  # the shift of the entries along it
    own: Score  # the shift of the transformed entries in which it was found
    implied: float | None  # the shift that would explain `own` if all entries had one law; None without a transform
    folds: int
    candidates: int  # how many directions competed
    fixed: int = 1  # the dimension of the span that the transforms single out, within which the linear score chose
    uncentered: "Scores | None" = None  # if the direction has a mean, which was left out so as to ignore row effects

    @property
    def consistent(self) -> bool:
        """Whether the linear score finds the shift that the transform implies."""
        return self.implied is None or abs(self.implied - self.linear.value) <= _AGREEMENT * self.linear.stderr

    @property
    def needs_all_folds(self) -> bool:
        """Whether a transform implies a shift too faint for these folds to confirm.

        This does not look at the linear score, so noise gets no second chance by it.
        """
        if self.implied is None or self.folds == FOLDS or self.searched(abs(self.own)) > LEVEL:
            return False
        return abs(self.implied) < _AMPLE * self.linear.stderr

    def discounted(self, share: float) -> "Scores":
        """If only this share of each score counts."""
        implied = None if self.implied is None else share * self.implied
        linear, own = (replace(score, value=share * score.value) for score in (self.linear, self.own))
        uncentered = self.uncentered and self.uncentered.discounted(share)
        return replace(self, linear=linear, own=own, implied=implied, uncentered=uncentered)

    def among(self, candidates: int) -> "Scores":
        """If so many directions competed."""
        return replace(self, candidates=candidates, uncentered=self.uncentered and self.uncentered.among(candidates))

    def searched(self, score: Score) -> float:
        """The chance of so high a score for the best of all candidates."""
        return self.candidates * score.among_folds(self.folds).tail


def judge(scores: Scores) -> Judgement:
    """Decide between a spike, no spike, and "cannot tell".

    >>> faint = Scores(Score(1.0, 1.0), own=Score(50.0, 1.0), implied=1.5, folds=10, candidates=8)
    >>> clear = Scores(Score(3.0, 1.0), own=Score(50.0, 1.0), implied=3.5, folds=10, candidates=8)
    >>> false = Scores(Score(0.0, 1.0), own=Score(50.0, 1.0), implied=9.0, folds=10, candidates=8)
    >>> [judge(scores).evidence for scores in (faint, clear, false)]
    [None, True, False]
    """
    judgement = _judge_shift(scores)
    if judgement.evidence or scores.uncentered is None:
        return judgement
    # A vector with a mean is fixed if it is beyond chance as a whole. Row effects alone would do that too.
    whole = _judge_shift(scores.uncentered)
    if whole.p_value is None or not whole.evidence:
        return judgement
    confirmed = Judgement.at(max(whole.p_value, _SURPRISE * scores.linear.tail))
    return confirmed if confirmed.evidence else Judgement(None, HAS_MEAN)


def _judge_shift(scores: Scores) -> Judgement:
    linear = scores.linear
    unaided = scores.searched(linear)
    if scores.implied is None:
        return Judgement.at(unaided)

    # The direction is fixed only if the transformed score is itself beyond chance, in either sign.
    transformed = scores.searched(abs(scores.own))
    predicted = scores.consistent and scores.own.value > 0 and not linear.skewness
    confirmed = scores.fixed**2 * linear.tail * (1 if predicted else _SURPRISE)
    judgement = Judgement.at(min(unaided, max(transformed, confirmed)))
    if judgement.evidence or transformed > LEVEL:
        return judgement
    return Judgement(None, CANNOT_TELL) if scores.consistent else Judgement(judgement.p_value, LAWS_DIFFER)
