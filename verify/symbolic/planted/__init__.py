"""Exact moments of any polynomial in any model.

A product of families is glued into a sum over hypergraphs (`estimators.families.gluing`). The mean of one's sum over
injections is the number of injections times its `density`: the mean, over the latents, of the product of its edges'
moments. `finite`, `polynomial` and `supplied` find densities, `reading` makes the model's parameters exact, `ring`
holds the values, and `expectations` joins them.
"""
