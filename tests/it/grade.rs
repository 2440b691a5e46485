//! `judge grade`, which needs no daemon and keeps nothing.

use std::fs;

use crate::harness::programs::{main_of, sum, sum_with};
use crate::harness::{Judge, column};

fn with_folder() -> Judge {
    let judge = Judge::unstarted();
    judge.write("lab/1.in", "1 2\n");
    judge.write("lab/1.out", "3\n");
    judge.copy("right", sum());
    judge.copy("wrong", sum_with("a++;"));
    judge
}

#[test]
fn a_bundled_problem_is_graded_and_nothing_is_kept() {
    let judge = Judge::unstarted();
    judge.copy("nine", main_of(r#"puts("9");"#));
    judge.run("grade snake nine").exits(1).notes(&["sample/1"]).prints(&["WA", "secret/"]);
    let left = fs::read_dir(judge.path(".")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.collect::<Vec<_>>(), ["nine"]);
}

#[test]
fn several_files_get_a_row_each_and_the_worst_exit_status() {
    let judge = with_folder();
    assert_eq!(column(&judge.json("grade lab right"), "verdict"), ["AC"]);
    let graded = judge.run("grade lab wrong right --json").exits(1).json();
    assert_eq!(column(&graded, "file_name"), ["wrong", "right"]);
    assert_eq!(column(&graded, "verdict"), ["WA", "AC"]);
    judge.write("empty", "");
    judge.run("grade lab empty right wrong").exits(2).notes(&["empty"]).prints(&["AC", "WA"]);
}

#[test]
fn a_folder_of_inputs_takes_a_reference_and_limits() {
    let judge = with_folder();
    judge.write("作业/1.in", "1 2\n");
    judge.run("grade 作业 right").refused(&["--reference"]);
    judge.copy("busy", sum_with("while (clock() < 6e5) {}"));
    let graded = judge.run("grade 作业 right busy --reference right --time-limit 0.1 --json");
    assert_eq!(column(&graded.exits(1).json(), "verdict"), ["AC", "TLE"]);
}

#[test]
fn a_running_daemon_is_left_alone() {
    let judge = Judge::with_sum();
    judge.copy("right", sum());
    judge.run("grade sum right").ok();
    assert!(column(&judge.json("history"), "id").is_empty());
}
