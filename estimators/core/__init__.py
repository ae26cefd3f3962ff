"""What every other room uses: checks of input, limits of cost, threads, compilation and modular arithmetic."""
