"""Eigenvectors: converged ones, those of a fixed number of Lanczos steps, and the Bethe Hessian's."""
