//! `judge problem revisions` and `judge problem revert`.

use serde_json::json;

use crate::harness::programs::sum;
use crate::harness::{Judge, assert_fields, column};
use crate::replacing::stored;

#[test]
fn each_revision_says_who_made_it_and_what_changed() {
    let judge = Judge::with_sum();
    judge.add_user("prof", "instructor").run("test remove sum 2").ok();
    judge.run("problem set sum --time-limit 2 --visible false").ok();
    judge.run("problem set sum --visible true").ok();
    let revisions = judge.json("problem revisions sum");
    assert_eq!(column(&revisions, "revision"), ["3", "2", "1"]);
    let removal = json!([{"kind": "removed", "what": "1 test (secret/2)", "tests": ["secret/2"]}]);
    assert_fields(
        &revisions[1],
        json!({"user": "prof", "action": "test remove", "test_count": 2, "changes": removal}),
    );
    judge.run("problem revisions sum").prints(&["time limit from 1 s to 2 s", "added 3 tests"]);
    judge.run("problem revisions sum --limit 1").ok().notes(&["--before 3"]);
    assert_eq!(column(&judge.json("problem revisions sum --before 3"), "revision"), ["2", "1"]);
}

#[test]
fn a_revert_undoes_a_slip_and_can_itself_be_undone() {
    let judge = Judge::with_sum();
    let tests = judge.json("test list sum");
    judge.submit("sum", sum());
    judge.write("3.ans", "99\n");
    judge.run("test add sum 3.ans --replace --rejudge").ok();
    judge.run("test remove sum 2").ok();
    judge.run("problem set sum --visible false").ok();
    assert_eq!(judge.json("show 1")["verdict"], "WA");

    let reverted = judge.run("problem revert sum 1 --json").ok();
    let reverted = reverted.notes(&["added 1 test (secret/2)", "answer of secret/3", "now stale"]);
    assert_fields(&reverted.json(), json!({"revision": 4, "visible": false}));
    assert_eq!(judge.json("test list sum"), tests);
    assert_eq!(judge.json("rejudge sum")["runs_executed"], 0);
    assert_eq!(judge.json("show 1")["verdict"], "AC");
    assert_eq!(judge.json("problem revert sum 1")["revision"], 4, "it is already so");

    std::fs::remove_dir_all(judge.data_dir().join("cache")).unwrap();
    judge.run("problem revert sum 3").ok();
    assert_eq!(stored(&judge, "sum 3"), ["-5 5\n", "99\n"]);
}

#[test]
fn a_revert_needs_a_revision_that_exists_and_brings_back_a_removed_problem() {
    let judge = Judge::with_sum();
    for revision in [0, 2] {
        judge.run(&format!("problem revert sum {revision}")).refused(&["from 1 to 1"]);
    }
    judge.run("problem remove sum").prints(&["judge problem revert sum 1"]);
    judge.run("problem revert sum 1").ok().notes(&["was removed"]);
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
}
