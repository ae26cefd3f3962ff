"""Every name and import path in the user docs of a release. Programs rely on these, so none may move."""

from importlib import import_module

import pytest

DOCUMENTED = {
    "estimators": """ByEntry Clauses ColorCoding Detection ExampleA5 ExampleA6 Family FiniteLaw Gaussian Graph Law
        LogNormal MixtureA7 Noise Pareto Plan Rademacher Recovery Refutation Sparse SparsePlusRankOne StudentT Template
        TooLarge color_coding color_coding_operator colorful_nonbacktracking cost_limits cycle detect evaluate
        evaluate_colorful from_graph kikuchi_operator nonbacktracking_matrix nonbacktracking_operator overlap plan
        recover refute round_matrix spiked_matrix spiked_tensor symmetrize tensor_detection tensor_recovery
        voting_matrix walk""",
    "estimators.kikuchi": "Clauses refute voting_matrix",
    "estimators.methods": "METHODS",
    "estimators.nonbacktracking": "SparsePlusRankOne colorful_nonbacktracking",
    "verify": """Shape bias correlation covariance dominant_shapes kikuchi_spectrum latex leading_term low_degree_ratio
        mean pair_counts pair_moment second_moment shape_counts shapes size variance""",
    "verify.brute.outcomes": "Dependent RawLaw expectation",
    "verify.harness": """Figure Note Panel Series Table at_least at_most bounded_mean claim close control equal erratum
        exhaustive fuzz grid interval limit mean_above mean_below sampled_mean symbolic""",
    "verify.harness.verdicts": "Run decide",
    "verify.kikuchi": "kikuchi_spectrum low_degree_ratio",
    "verify.strategies": """biased_laws dependent_noises entrywise_noises finite_laws heavy_laws laws misscaled_laws
        noises sign_spikes skewed_laws sparse_laws spike_dependent_noises spikes""",
    "spikecheck.report": "errata_latex errata_markdown render",
    "spikecheck.report.plots": "save",
}


@pytest.mark.parametrize("path", DOCUMENTED)
def test_documented_names_import(path):
    module = import_module(path)
    assert [name for name in DOCUMENTED[path].split() if not hasattr(module, name)] == []
