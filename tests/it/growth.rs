//! The database grows only by what a change adds, and keeps no file that nothing refers to.

use std::fs;

use crate::harness::programs::sum;
use crate::harness::{Judge, assert_sound, column, eventually, sql};

fn count(judge: &Judge, rows: &str) -> u64 {
    sql(&judge.database(), &format!("SELECT count(*) FROM {rows}"))[0].parse().unwrap()
}

/// The rows of every table that has a part in storing files.
fn stored(judge: &Judge) -> [u64; 3] {
    ["chunks", "blobs", "unused_blobs"].map(|table| count(judge, table))
}

fn write_test(judge: &Judge, folder: &str, number: u64) {
    judge.write(format!("{folder}/t{number}.in"), format!("{number} 1000\n"));
    judge.write(format!("{folder}/t{number}.ans"), format!("{}\n", number + 1000));
}

#[test]
fn a_test_that_is_added_alone_costs_little_and_every_revision_reads_back() {
    const ADDED: u64 = 70;
    let mut judge = Judge::start();
    (0..300).for_each(|number| write_test(&judge, "many", number));
    judge.run("problem add many").ok();
    let size = |judge: &mut Judge| {
        judge.stop();
        let size = fs::metadata(judge.database()).unwrap().len();
        judge.serve();
        size
    };
    let before = size(&mut judge);
    for number in 300..300 + ADDED {
        write_test(&judge, &format!("new{number}"), number);
        judge.run(&format!("test add many new{number}")).ok();
    }
    let growth = size(&mut judge) - before;
    assert!(growth < ADDED * 2000, "it grew by {growth} bytes");

    let counts = column(&judge.json("problem revisions many --limit 100"), "test_count");
    assert_eq!(counts, Vec::from_iter((300..=300 + ADDED).rev().map(|count| count.to_string())));
    judge.run("problem revert many 64").ok();
    assert_eq!(judge.run("test show many t362 --input").ok().stdout, "362 1000\n");
    judge.run("test show many t363 --input").refused(&["no test"]);
}

/// Its first test is also one of `sum`, and its last takes several transactions to store.
fn write_large_package(judge: &Judge) {
    judge.write("large/1.in", "1 2\n");
    judge.write("large/1.ans", "3\n");
    judge.write("large/2.in", "a whole file\n");
    judge.write("large/2.ans", "another\n");
    judge.write("large/3.in", "x".repeat(20 << 20));
    judge.write("large/3.ans", "the last\n");
}

/// Makes the last transaction of an import fail, which leaves what a crash just before it would.
const FAIL_IMPORTS: &str = "CREATE TRIGGER fail BEFORE INSERT ON revisions
    BEGIN SELECT RAISE(ABORT, 'interrupted'); END";
/// Keeps the daemon from cleaning up, as if it had been killed.
const KEEP_CHUNKS: &str = "CREATE TRIGGER keep BEFORE DELETE ON chunks
    BEGIN SELECT RAISE(ABORT, 'killed'); END";

#[test]
fn the_files_of_an_import_that_fails_are_deleted_and_those_in_use_are_not() {
    let judge = Judge::with_sum();
    let before = stored(&judge);
    write_large_package(&judge);
    sql(&judge.database(), FAIL_IMPORTS);
    judge.run("problem add large").exits(3);
    eventually("its files are deleted", || stored(&judge) == before);
    fs::remove_dir_all(judge.data_dir().join("cache")).unwrap();
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
}

#[test]
fn what_a_crash_leaves_is_deleted_after_a_start_unless_it_has_come_into_use() {
    let mut judge = Judge::with_sum();
    let [chunks, blobs, _] = stored(&judge);
    write_large_package(&judge);
    sql(&judge.database(), &format!("{FAIL_IMPORTS}; {KEEP_CHUNKS}"));
    judge.run("problem add large").exits(3);
    sql(&judge.database(), "DROP TRIGGER fail");
    judge.run("test add sum large/2.in --answer large/2.ans").ok();
    judge.kill();
    assert!(count(&judge, "chunks") > chunks + 8);

    sql(&judge.database(), "DROP TRIGGER keep");
    fs::remove_dir_all(judge.data_dir().join("cache")).unwrap();
    judge.serve();
    eventually("only the new test is left", || stored(&judge) == [chunks + 2, blobs + 2, 0]);
    let name = column(&judge.json("test list sum"), "name").pop().unwrap();
    assert_eq!(judge.run(&format!("test show sum {name} --input")).ok().stdout, "a whole file\n");
    judge.run("problem add large").ok();
    judge.stop();
    assert_sound(&judge.database());
}

#[test]
fn what_a_crash_of_the_first_release_left_is_deleted_too() {
    let mut judge = Judge::unstarted();
    judge.write("judge.toml", "");
    judge.write(judge.database(), include_bytes!("../releases/1/judge.db"));
    let in_use = "SELECT hex(hash) FROM blobs WHERE hash IN (SELECT file_hash FROM submissions)
        OR EXISTS (SELECT 1 FROM revisions WHERE instr(spec, lower(hex(hash))))";
    let in_use = sql(&judge.database(), in_use);
    let leftovers =
        "INSERT INTO chunks VALUES (zeroblob(32), 0, x'00'), (randomblob(32), 0, x'00');
        INSERT INTO blobs VALUES (zeroblob(32), 1)";
    sql(&judge.database(), leftovers);
    judge.serve();
    eventually("they are deleted", || count(&judge, "unused_blobs") == 0);
    assert!(!in_use.is_empty());
    for table in ["blobs", "chunks"] {
        let hashes = format!("SELECT DISTINCT hex(hash) FROM {table} ORDER BY 1");
        assert!(in_use.iter().all(|hash| sql(&judge.database(), &hashes).contains(hash)));
        assert_eq!(count(&judge, &format!("{table} WHERE hash = zeroblob(32)")), 0);
    }
    assert_eq!(count(&judge, "chunks WHERE data = x'00'"), 0);
}
