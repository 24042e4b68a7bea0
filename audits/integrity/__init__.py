"""How a run's passes were obtained. It never feeds the corrected rate, which asks whether the judge was right."""
