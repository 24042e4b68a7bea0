"""A comparison of two models, its ledger, and runs that repeat one set-up."""

from django.db import models
from django.utils import timezone

from audits.models.people import User
from audits.models.run import Run


class Comparison(models.Model):
    """`a` and `b` are the runs behind the headline gap. The ledger may lead on to others of the same suite."""

    name = models.CharField(max_length=100, unique=True)
    a = models.ForeignKey(Run, models.PROTECT, related_name="+")
    b = models.ForeignKey(Run, models.PROTECT, related_name="+")
    # JSON as text, so that it comes back digit for digit and in order.
    terms = models.TextField()
    # What the runs' items gave, and the inputs that it was worked out from. A cache: emptying it loses nothing.
    measured = models.TextField(default="")
    measured_from = models.CharField(max_length=64, default="")
    published = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Adjustment(models.Model):
    """One step of the ledger, in the order of their keys: a pair of runs, or else a typed gap."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="adjustments")
    kind = models.CharField(max_length=20)
    note = models.TextField(default="")
    a = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    b = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    typed = models.FloatField(null=True)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")


class Repeat(models.Model):
    """Runs of a suite that share a `setup` are repeats of it."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="repeat")
    setup = models.CharField(max_length=100)
