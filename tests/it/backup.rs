//! `judge backup`, and restoring what it saved.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::{fs, thread};

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, assert_sound, column, sql};

fn restore(backup: &Path) -> Judge {
    assert_sound(backup);
    let mut judge = Judge::unstarted();
    judge.write(judge.database(), fs::read(backup).unwrap());
    judge.serve();
    judge
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(name).collect();
    names.sort();
    names
}

/// Every value of every table.
fn contents(database: &Path) -> Vec<Vec<String>> {
    let queries = "SELECT format('SELECT json_array(%s) FROM %s ORDER BY 1',
            group_concat('quote(\"' || c.name || '\")'), t.name)
        FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name";
    sql(database, queries).iter().map(|query| sql(database, query)).collect()
}

#[test]
fn a_restored_copy_is_equal_and_private() {
    let judge = Judge::with_sum();
    judge.run("user add ada").ok();
    judge.submit("sum", sum_with("a++;"));
    judge.run("rejudge sum --full").ok();
    let before = names_in(&judge.data_dir());
    let (saved, backup) = (judge.json("backup term.db"), judge.path("term.db"));
    let file = fs::metadata(&backup).unwrap();
    assert_eq!(
        (saved["bytes"].as_u64(), file.permissions().mode() & 0o777),
        (Some(file.len()), 0o600)
    );
    assert_eq!(names_in(&judge.data_dir()), before);
    let original = contents(&judge.database());
    assert!(original.len() > 8 && contents(&backup) == original);

    let restored = restore(&backup);
    for command in ["show 1", "problem list", "user list", "gradebook", "log"] {
        assert_eq!(restored.json(command), judge.json(command));
    }
    assert_eq!(restored.submit("sum", sum())["verdict"], "AC");
}

#[test]
fn a_backup_under_load_has_all_that_was_acknowledged_before_it() {
    let (judge, programs) = (Judge::with_sum(), [sum(), sum_with("a++;")]);
    let acknowledged = thread::scope(|scope| {
        let backups = scope.spawn(|| {
            [0, 1, 2].map(|number| {
                let last = judge.enqueue("sum", sum());
                judge.run(&format!("backup {number}.db")).ok();
                last
            })
        });
        for program in programs.iter().cycle().take(500).take_while(|_| !backups.is_finished()) {
            judge.enqueue("sum", program);
        }
        backups.join().unwrap()
    });
    judge.wait_until_idle();
    let verdicts = |judge: &Judge| column(&judge.json("history --limit 1000"), "verdict");
    for (number, last) in acknowledged.into_iter().enumerate() {
        let restored = restore(&judge.path(format!("{number}.db")));
        restored.wait_until_idle();
        let kept = sql(&restored.database(), "SELECT verdict FROM submissions ORDER BY id");
        let all = sql(&judge.database(), "SELECT verdict FROM submissions ORDER BY id");
        assert!(kept.len() as i64 >= last && all.starts_with(&kept), "{kept:?} of {all:?}");
        assert_eq!(verdicts(&restored).len(), kept.len());
    }
}

#[test]
fn a_backup_replaces_nothing() {
    let judge = Judge::start();
    judge.write("old.db", "last week");
    judge.run("backup old.db").refused(&["old.db exists", "new name"]);
    assert_eq!(fs::read_to_string(judge.path("old.db")).unwrap(), "last week");
    judge.run("backup nowhere/new.db").refused(&["cannot write nowhere/new.db"]);
}

#[test]
fn a_backup_that_breaks_off_leaves_no_file() {
    let judge = Judge::unstarted();
    let listener = UnixListener::bind(judge.path("dying.sock")).unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 4096\r\n\r\nSQLite").unwrap();
        }
    });
    judge.run("backup new.db --server dying.sock").exits(3).notes(&["new.db was not written"]);
    assert_eq!(names_in(&judge.path("")), ["dying.sock"]);
}
