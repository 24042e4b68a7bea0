"""The parts of the kill harness: real processes on loopback, and simulated people who use them."""
