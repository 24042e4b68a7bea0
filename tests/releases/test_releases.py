"""Today's code opens what each release wrote. If one of these fails, change the code and not the files."""

import gzip
import json
from pathlib import Path

import pytest
from django.test import Client

from audits.models import Answer, Run
from audits.services.kept_databases import kept_files
from benchmarks.durability.site import Site
from tests.commands.conftest import handaudit  # noqa: F401
from tests.releases.make import PASSWORD, write_garden

SETS = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
# The earliest set is from before there were backups.
RELEASES = [folder for folder in SETS if (folder / "installation.backup").exists()]
MIGRATIONS = "SELECT name FROM django_migrations ORDER BY id"

each_set = pytest.mark.parametrize("folder", SETS, ids=lambda folder: folder.name)


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text()).get(name, {})


def assert_holds(found, wanted):
    """A later release may add keys, and another scipy may round a last digit differently."""
    if isinstance(wanted, dict):
        for key, value in wanted.items():
            assert_holds(found[key], value)
    elif isinstance(wanted, list):
        for one, value in zip(found, wanted, strict=True):
            assert_holds(one, value)
    else:
        assert found == (pytest.approx(wanted, rel=1e-9) if isinstance(wanted, float) else wanted)


def assert_restored(command, folder, backup, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    command("restore", backup)
    for audit in ("published", "open"):
        assert_holds(command("report", audit, "--json").json(), expected(folder, audit))
    assert_holds(command("integrity", "garden/first", "--json").json(), expected(folder, "integrity"))
    command("export", "published", "--output", "again.zip")
    assert_holds(command("verify", "again.zip", "--json").json()["result"], expected(folder, "published"))
    client = Client()
    client.post("/sign-in/", {"username": "ana", "password": PASSWORD})
    client.post(client.get("/queue/")["Location"], {"answer": "unsure", "note": "Today."})
    assert Answer.objects.latest("pk").note == "Today."


def test_the_sets_are_there_and_small():
    assert {"0.1.0-1ab971d", "0.1.0"} <= {folder.name for folder in SETS}
    assert "0.1.0" in {folder.name for folder in RELEASES}
    assert max(sum(path.stat().st_size for path in folder.iterdir()) for folder in SETS) < 100_000


@each_set
@pytest.mark.parametrize("upgraded", [False, True])
def test_its_database_can_be_moved(folder, upgraded, transactional_db, handaudit, tmp_path, settings):  # noqa: F811
    site = Site(tmp_path / "home")
    database = gzip.decompress((folder / "handaudit.sqlite3.gz").read_bytes())
    (site.home / "handaudit.sqlite3").write_bytes(database)
    before = site.rows(MIGRATIONS)
    if upgraded:
        site.finish(site.start("migrate", "--noinput"))
        behind = len(site.rows(MIGRATIONS)) > len(before)
        assert len(list(site.home.glob("before-*.sqlite3"))) == behind
        before = site.rows(MIGRATIONS)
    site.finish(site.start("backup", tmp_path / "today.backup"))
    assert site.rows(MIGRATIONS) == before
    assert_restored(handaudit, folder, tmp_path / "today.backup", settings)


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_its_backup_is_restored(folder, transactional_db, handaudit, settings):  # noqa: F811
    assert_restored(handaudit, folder, folder / "installation.backup", settings)
    with kept_files(Run.objects.get()) as kept:
        assert [database.name for database in kept("garden")] == ["garden"]


@each_set
def test_its_bundle_verifies(folder, handaudit):  # noqa: F811
    verified = handaudit("verify", folder / "bundle.zip", "--json").json()
    assert_holds(verified["result"], expected(folder, "published"))


@each_set
def test_its_run_file_is_imported(folder, handaudit, tmp_path):  # noqa: F811
    options = ("--run", "garden/first", "--fixtures", write_garden(tmp_path / "databases"), "--json")
    counts = handaudit("import", folder / "run.jsonl", *options).json()
    assert_holds(counts, {"items": 40, "passes": 30, "fails": 10, "errors": 0})
    items = handaudit("items", "garden/first").json_lines()
    assert sum(item["rows"] == "different" for item in items) == 13
