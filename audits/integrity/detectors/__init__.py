"""One module for each category that has a detector. A detector only claims: the gate decides."""
