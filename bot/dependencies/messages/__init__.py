"""What is said about versions and pins."""
