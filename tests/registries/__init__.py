"""Package registries on loopback, whose invented packages the real tools can install."""
