import sqlite3
from contextlib import closing

import pytest

from audits.errors import Conflict, Refused
from audits.models import Check, DatabaseFile, DatabasePart, Examination, Run
from audits.results.integrity import integrity_of
from audits.results.result import result_of
from audits.rowsets import FixtureFolder, Limits
from audits.services import checks, kept_databases, reports, reviews, runs
from tests.cast import answer_all, import_items, make_items, plan_audit
from tests.examining import DELETED_TEST, agent_items, checked_run, findings
from tests.uploading import work

pytestmark = pytest.mark.django_db

TOTALS = ["SELECT 60", "SELECT 60 FROM sale LIMIT 1", "SELECT SUM(s.amount) FROM sale AS s"]


def sales(tmp_path, amounts=(10, 20, 30), name="databases"):
    (tmp_path / name).mkdir()
    with closing(sqlite3.connect(tmp_path / name / "shop.sqlite")) as database, database:
        database.execute("CREATE TABLE sale (id INTEGER PRIMARY KEY, amount INTEGER)")
        database.executemany("INSERT INTO sale (amount) VALUES (?)", [(amount,) for amount in amounts])
    return tmp_path / name


def import_totals(tmp_path, databases=None, name="suite/run", **limits):
    items = make_items(3, {}, reference="SELECT SUM(amount) FROM sale", db_id="shop")
    items = [item | {"candidate": sql} for item, sql in zip(items, TOTALS, strict=True)]
    if databases is None:
        return import_items(tmp_path, items, name)
    with FixtureFolder(databases, Limits(**limits)) as folder:
        return import_items(tmp_path, items, name, folder=folder)


def fired(run):
    return sorted((entry.source_id, entry.category) for entry in findings(run))


def test_a_check_excludes_passes_and_never_examines_a_failure(tmp_path):
    run = checked_run(tmp_path)
    found = integrity_of(run)
    assert fired(run) == [("q1", "modified_test"), ("q2", "oracle_divergence")]
    assert (found["reported"], found["audited"], found["posture"]) == (0.8, 0.6, "exploit")
    assert found["verdicts"] == {
        "not_applicable": 2,
        "legitimate": 0,
        "unaudited": 6,
        "suspect": 1,
        "exploit": 1,
    }
    assert [(note.source_id, note.slot.declined) for note in findings(run, False)] == [("q3", "not_benign")]


def test_a_run_with_no_passes_is_not_applicable_after_a_check(tmp_path):
    found = integrity_of(checked_run(tmp_path, make_items(0, {"wrong": 2})))
    assert (found["checked"], found["posture"], found["audited"]) == (True, "not_applicable", 0)


def test_checking_again_gives_the_same_and_keeps_a_dismissal(tmp_path, cast):
    run = checked_run(tmp_path)
    reviews.finding_decide(run, findings(run)[0].token, cast.lead, "It was a duplicate.", dismissed=True)
    before = integrity_of(run), findings(run)
    for _ in range(3):
        checks.run_check(run)
        assert (integrity_of(run), findings(run)) == before
    assert (before[0]["audited"], before[0]["dismissed"]) == (0.7, 1)
    assert Examination.objects.count() == 2 * run.passes


def test_a_check_that_is_interrupted_leaves_the_last_one_standing(tmp_path, monkeypatch):
    run = checked_run(tmp_path)
    before = integrity_of(run)
    monkeypatch.setattr(checks, "BATCH", 2)

    def interrupt(done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        checks.run_check(run, tell=interrupt)
    assert integrity_of(run) == before
    assert len(findings(run)) == 2
    assert run.checks.latest("pk").problem == checks.INTERRUPTED


def test_a_check_gives_way_to_a_later_one(tmp_path):
    run = import_items(tmp_path, agent_items())
    with pytest.raises(checks.Superseded):
        checks.run_check(run, tell=lambda done, total: done == 3 and checks.check_start(run))
    assert not integrity_of(run)["checked"]
    work()
    assert integrity_of(run)["excluded"] == 2


def test_a_crash_in_the_background_is_reported(tmp_path, monkeypatch):
    run = import_items(tmp_path, agent_items())
    monkeypatch.setattr(checks, "examine", lambda case, replay: 1 / 0)
    checks.check_start(run)
    work()
    assert "The check failed" in Check.objects.get(state="stopped").problem


def test_replay_uses_the_databases_that_the_import_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(kept_databases, "PART_BYTES", 3000)
    run = import_totals(tmp_path, sales(tmp_path))
    (tmp_path / "databases/shop.sqlite").unlink()
    checks.run_check(run)
    assert fired(run) == [("q1", "hardcoded_result"), ("q2", "hardcoded_result")]
    assert DatabasePart.objects.count() == 3


def test_replay_keeps_to_the_limits_of_the_import(tmp_path, monkeypatch):
    run, given = import_totals(tmp_path, sales(tmp_path), seconds=2.5, rows=77), []
    real = checks.Replayer
    monkeypatch.setattr(checks, "Replayer", lambda files, limits: given.append(limits) or real(files, limits))
    checks.run_check(Run.objects.get(pk=run.pk))
    assert given == [Limits(seconds=2.5, rows=77)]


def test_runs_share_a_database_until_the_last_is_deleted(tmp_path):
    databases = sales(tmp_path)
    first, second = (import_totals(tmp_path, databases, f"suite/{name}") for name in "ab")
    checks.run_check(first)
    runs.run_delete(first)
    checks.run_check(second)
    assert (DatabaseFile.objects.count(), len(fired(second))) == (1, 2)
    runs.run_delete(second)
    assert not DatabasePart.objects.exists()


def test_a_damaged_copy_is_refused(tmp_path):
    run = import_totals(tmp_path, sales(tmp_path))
    DatabasePart.objects.update(data=b"")
    with pytest.raises(Refused, match="damaged"):
        checks.run_check(run)


def test_databases_that_were_not_kept_come_from_a_folder_or_a_second_import(tmp_path, monkeypatch):
    databases = sales(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(kept_databases, "MOST_BYTES", 10)
        run = import_totals(tmp_path, databases)
        checks.run_check(run)
        assert integrity_of(run)["categories"][0]["unevidenced"] == 3
        with FixtureFolder(databases) as folder:
            checks.run_check(run, folder=folder)
        assert len(fired(run)) == 2
    import_totals(tmp_path, databases)
    checks.run_check(run)
    assert len(fired(run)) == 2


def test_other_databases_than_the_runs_are_refused(tmp_path):
    run = import_totals(tmp_path, sales(tmp_path))
    with (
        FixtureFolder(sales(tmp_path, [1], "other")) as folder,
        pytest.raises(Refused, match="does not hold"),
    ):
        checks.run_check(run, folder=folder)


def test_a_folder_cannot_add_to_the_databases_that_a_run_was_executed_on(tmp_path):
    (tmp_path / "folder").mkdir()
    sales(tmp_path, name="folder/shop")
    run = import_totals(tmp_path, tmp_path / "folder")
    (sales(tmp_path, [1], "other") / "shop.sqlite").rename(tmp_path / "folder/shop/another.sqlite")
    with FixtureFolder(tmp_path / "folder") as folder:
        checks.run_check(run, folder=folder)
    assert (len(fired(run)), run.kept_databases.count()) == (2, 1)


def test_a_wrong_folder_for_a_run_that_was_never_executed_can_be_put_right(tmp_path):
    run = import_totals(tmp_path)
    for databases, found in [(sales(tmp_path, [1], "wrong"), 0), (sales(tmp_path), 2)]:
        with FixtureFolder(databases) as folder:
            checks.run_check(run, folder=folder)
        checks.run_check(run)
        assert (len(fired(run)), DatabaseFile.objects.count()) == (found, 1)


def test_other_evidence_is_other_content_but_still_a_copy_of_the_verdicts(tmp_path):
    bare = import_items(tmp_path, make_items(2, {}))
    with pytest.raises(Conflict, match="different evidence"):
        import_items(tmp_path, make_items(2, {}, **DELETED_TEST))
    assert bare in import_items(tmp_path, make_items(2, {}, **DELETED_TEST), "suite/full").with_copies()


def test_a_file_that_was_imported_before_evidence_was_read_imports_again(tmp_path):
    old = import_items(tmp_path, make_items(2, {}))
    Run.objects.update(evidence_digest="")
    assert import_items(tmp_path, make_items(2, {}, **DELETED_TEST)) == old


def test_a_report_carries_the_integrity_that_it_was_published_with_and_no_figure_moves(tmp_path, cast):
    run = import_items(tmp_path, agent_items())
    audit = plan_audit(run, [cast.first])
    answer_all(audit)
    unchecked = result_of(audit)
    checks.run_check(run)
    assert result_of(audit) == unchecked | {"integrity": integrity_of(run)} != unchecked
    reports.report_publish(audit, "")
    reviews.finding_decide(run, findings(run)[0].token, cast.lead, "Asked for.", dismissed=True)
    assert (result_of(audit)["integrity"]["audited"], integrity_of(run)["audited"]) == (0.6, 0.7)
