"""Fixture databases, kept for replay. They are in the database so that every process, and a backup, has them."""

from django.db import models

from audits.models.run import Run


class DatabaseFile(models.Model):
    """Runs that were executed on the same bytes share one."""

    sha256 = models.CharField(max_length=64, unique=True)
    complete = models.BooleanField(default=False)


class DatabasePart(models.Model):
    file = models.ForeignKey(DatabaseFile, models.CASCADE, related_name="parts", db_index=False)
    position = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("file", "position", name="one_part_per_position")]


class KeptDatabase(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="kept_databases", db_index=False)
    db_id = models.TextField()
    name = models.TextField()
    file = models.ForeignKey(DatabaseFile, models.PROTECT, related_name="uses")

    class Meta:
        constraints = [models.UniqueConstraint("run", "db_id", "name", name="one_kept_database_per_name")]
