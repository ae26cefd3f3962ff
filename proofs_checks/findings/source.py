"""The project's own findings: their heading, and what they leave open."""

from verify.harness import Source

STILL_OPEN = (
    r"A guarantee for non-backtracking walks at the lengths that recovery needs, of order $\log n$. A plain second "
    "moment is infinite there for some noises; that the estimator works all the same is only sampled.",
    "The comparison with self-avoiding walks beyond length 6, and for spikes other than random signs.",
    "The second moment of long walks beside a spike. The bound on tangles is for pure noise, and a fixed $d$.",
)

SOURCE = Source(
    "spikecheck's own findings on non-backtracking walks",
    parts=("Our own findings",),
    not_covered=STILL_OPEN,
    caveat=r"They take up what Ding, Hopkins and Steurer leave open. Throughout, $Y = \lambda x x^\top + W$, "
    r"where $x$ has independent random signs and $W$ has i.i.d. entries with mean 0, variance 1 and moments $m_j$, and "
    r"$s = \lambda^2 n$. $P$ sums the product of $Y$ over the walks of length $\ell$ from $i$ to $j \ne i$ on which "
    r"positions at most $k$ steps apart hold different vertices. Unless $k$ is named, it is 2.",
    own=True,
)
