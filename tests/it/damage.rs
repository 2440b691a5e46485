//! A full disk, a damaged cache, and databases that must not be written to.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::Signal;
use serde_json::json;

use crate::harness::programs::{sum, sum_source, sum_with};
use crate::harness::{Judge, assert_fields, assert_sound, column, eventually, needs, sql};

/// A solution to `sum` that waits on the test `secret/2`, for three seconds or until SIGUSR1.
fn pausing() -> PathBuf {
    sum_with(
        r#"if (a == 20) {
            sigset_t go; sigemptyset(&go); sigaddset(&go, SIGUSR1); sigprocmask(SIG_BLOCK, &go, 0);
            pthread_setname_np(pthread_self(), "paused");
            sigtimedwait(&go, 0, &(struct timespec){3, 0});
        }"#,
    )
}

/// A judge with `sum`, whose data is on a small disk. Also gives the way to that disk from here.
fn on_a_small_disk() -> Option<(Judge, PathBuf)> {
    const SHELL: [&str; 5] = ["unshare", "--user", "--map-root-user", "--mount", "sh"];
    const MOUNT: &str = "mount -t tmpfs -o size=40m tmpfs small";
    let mut judge = Judge::with_config("workers = 1");
    judge.add_sum("--time-limit 5");
    judge.stop();
    fs::create_dir(judge.path("small")).unwrap();
    let trial = judge.serve_after(&SHELL, MOUNT, &["--help"]).output();
    let can_mount = trial.is_ok_and(|trial| trial.status.success());
    if !needs("`unshare`, and leave to mount in a user namespace", can_mount) {
        return None;
    }
    let script = format!(r#"{MOUNT} && cp "$JUDGE_DATA_DIR/judge.db" small"#);
    let flags = ["--data-dir=small", &format!("--socket={}", judge.socket().display())];
    judge.serve_with(judge.serve_after(&SHELL, &script, &flags));
    let disk = format!("/proc/{}/root{}", judge.pid(), judge.path("small").display());
    Some((judge, disk.into()))
}

fn fill(disk: &Path) {
    let mut filler = File::options().create(true).append(true).open(disk.join("filler")).unwrap();
    let filled = io::copy(&mut io::repeat(0).take(64 << 20), &mut filler);
    assert_eq!(filled.unwrap_err().kind(), io::ErrorKind::StorageFull);
}

#[test]
fn a_full_disk_refuses_changes_blames_nobody_and_needs_no_restart() {
    let Some((judge, disk)) = on_a_small_disk() else { return };
    judge.copy("right", sum());
    judge.write("large", [fs::read(sum()).unwrap(), vec![0; 8 << 20]].concat());
    judge.write("9.in", "4 5\n");
    judge.write("9.ans", "9\n");
    let ids = [pausing(), sum(), sum_with("a++;")].map(|program| judge.enqueue("sum", program));
    let first = judge.process("paused");
    // The work in hand now needs room both to unpack its files and to store its verdicts.
    fs::remove_dir_all(disk.join("cache")).unwrap();
    fill(&disk);
    first.signal(Signal::USR1);
    eventually("grading waits", || judge.log().contains("the disk is full"));
    fill(&disk);

    let before = judge.json("problem list");
    for change in [
        "submit sum right",
        "submit sum large",
        "test add sum 9.in --answer 9.ans",
        "problem add sum --slug other",
        "problem set sum --time-limit 2",
        "rejudge sum --full",
    ] {
        judge.run(change).exits(3).notes(&["disk is full", "nothing was changed"]);
    }
    judge.run("backup copy.db").refused(&["a backup needs", "make room"]);
    assert_eq!(judge.json("problem list"), before);
    assert_eq!(column(&judge.json("history"), "verdict"), ["null"; 3]);

    fs::remove_file(disk.join("filler")).unwrap();
    for (id, verdict) in ids.into_iter().zip(["AC", "AC", "WA"]) {
        assert_fields(&judge.wait(id), json!({"verdict": verdict, "earlier": []}));
    }
    judge.run("test add sum 9.in --answer 9.ans").ok();
    assert_fields(&judge.submit("sum", "right"), json!({"id": 4, "verdict": "AC"}));
    assert_sound(&disk.join("judge.db"));
}

#[test]
fn a_test_that_does_not_fit_on_the_disk_waits_for_room_and_holds_up_no_other() {
    let Some((judge, disk)) = on_a_small_disk() else { return };
    judge.write("large/1.in", format!("1 2\n{}", "0 0 0 0\n".repeat(3 << 20)));
    judge.write("large/1.ans", "3\n");
    judge.run("problem add large --time-limit 5").ok();
    fs::remove_dir_all(disk.join("cache")).unwrap();
    fill(&disk);
    let filler = File::options().write(true).open(disk.join("filler")).unwrap();
    filler.set_len(filler.metadata().unwrap().len() - (16 << 20)).unwrap();
    let id = judge.enqueue("large", sum());
    eventually("the status says so", || judge.run("status").stdout.contains("waits for room"));
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
    assert_fields(&judge.json(&format!("show {id}")), json!({"verdict": null}));
    filler.set_len(0).unwrap();
    assert_fields(&judge.wait(id), json!({"verdict": "AC", "earlier": []}));
}

/// Every file in the cache, those of builds too.
fn cached(judge: &Judge) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![judge.data_dir().join("cache/files")]);
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => files.push(path),
        }
    }
    assert!(!files.is_empty());
    files
}

/// Changes a file in place and keeps its size and mode. One that is being executed cannot be.
fn scribble(path: &Path) {
    let kept = fs::metadata(path).unwrap();
    fs::set_permissions(path, Permissions::from_mode(0o700)).unwrap();
    if let Ok(mut file) = File::options().write(true).open(path) {
        file.write_all(&vec![b'7'; kept.len() as usize]).unwrap();
    }
    fs::set_permissions(path, kept.permissions()).unwrap();
}

const HARMS: [fn(&Path); 4] = [
    scribble,
    |path| fs::remove_file(path).unwrap(),
    |path| fs::remove_file(path).and_then(|()| fs::write(path, "")).unwrap(),
    |path| fs::remove_file(path).and_then(|()| fs::create_dir(path)).unwrap(),
];

#[test]
fn damage_to_cached_tests_programs_and_builds_is_mended() {
    for harm in HARMS {
        let judge = Judge::with_sum();
        judge.write("sum.c", format!("#include <stdio.h>\n{}", sum_source("")));
        let programs = [sum(), "sum.c".into()];
        programs.iter().for_each(|program| drop(judge.submit("sum", program)));
        cached(&judge).iter().for_each(|path| harm(path));
        for program in programs {
            assert_eq!(judge.submit("sum", program)["verdict"], "AC");
        }
        assert_eq!(judge.run("test show sum 2 --answer").ok().stdout, "42\n");
    }
}

#[test]
fn damage_in_the_middle_of_a_run_is_not_the_students_fault() {
    for harm in HARMS {
        let judge = Judge::start();
        judge.add_sum("--time-limit 5");
        let id = judge.enqueue("sum", pausing());
        judge.process("paused");
        cached(&judge).iter().for_each(|path| harm(path));
        assert_fields(&judge.wait(id), json!({"verdict": "AC", "earlier": []}));
    }
}

#[test]
fn a_cache_that_is_made_again_is_as_private_as_the_first() {
    let judge = Judge::with_sum();
    let cache = judge.data_dir().join("cache");
    fs::remove_dir_all(&cache).unwrap();
    judge.submit("sum", sum());
    assert_eq!(fs::metadata(cache).unwrap().permissions().mode() & 0o077, 0);
}

#[track_caller]
fn assert_left_alone(judge: &Judge, code: i32, words: &[&str]) {
    let before = fs::read(judge.database()).unwrap();
    judge.run("serve --listen 127.0.0.1:0").exits(code).notes(words).notes(&["judge.db"]);
    assert!(fs::read(judge.database()).unwrap() == before, "the database was changed");
}

const FUTURE_MIGRATION: &str = "\
    INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
    VALUES (9999, 'future', TRUE, x'00', 0)";

#[test]
fn a_database_from_a_newer_version_is_refused_untouched() {
    let mut judge = Judge::start();
    sql(&judge.database(), FUTURE_MIGRATION);
    // After a crash, the news is only in the log.
    judge.kill();
    assert_left_alone(&judge, 2, &["newer judge", "restore"]);
    sql(&judge.database(), "PRAGMA wal_checkpoint");
    assert_left_alone(&judge, 2, &["newer judge", "restore"]);
    assert!(!judge.data_dir().join("judge.db-wal").exists());
}

#[test]
fn another_programs_database_is_refused_untouched() {
    let judge = Judge::unstarted();
    judge.write(judge.database(), "");
    sql(&judge.database(), "CREATE TABLE recipes (name)");
    assert_left_alone(&judge, 2, &["not a database of", "--data-dir"]);
}

#[test]
fn a_damaged_database_is_refused_untouched() {
    let mut judge = Judge::with_sum();
    judge.stop();
    let whole = fs::read(judge.database()).unwrap();
    let page = "SELECT (rootpage - 1) * 4096 FROM sqlite_schema WHERE name = 'problems'";
    let offset = sql(&judge.database(), page)[0].parse().unwrap();
    let file = File::options().write(true).open(judge.database()).unwrap();
    file.write_all_at(&[0xFF; 64], offset).unwrap();
    assert_left_alone(&judge, 3, &["damaged", "restore"]);
    for content in [&whole[..whole.len() / 2], "not a database\n".repeat(100).as_bytes()] {
        judge.write(judge.database(), content);
        assert_left_alone(&judge, 3, &["damaged", "restore"]);
    }
}

#[test]
fn a_database_is_backed_up_before_a_migration_and_only_then() {
    let mut judge = Judge::unstarted();
    judge.write(judge.database(), "");
    let earlier = "PRAGMA application_id = 0x4A554447; CREATE TABLE kept AS SELECT 'grades'";
    sql(&judge.database(), earlier);
    judge.serve();
    let backup = judge.data_dir().join("judge.before-migration-1.db");
    assert_eq!(fs::metadata(&backup).unwrap().permissions().mode() & 0o077, 0);
    let contents = "SELECT name FROM sqlite_schema; SELECT * FROM kept";
    assert_eq!(sql(&backup, contents), ["kept", "grades"]);
    fs::remove_file(&backup).unwrap();
    judge.restart();
    assert!(!backup.exists());
}
