"""Laws for the noise and the spike, and samples of spiked matrices and tensors."""
