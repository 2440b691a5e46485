//! Programs to submit, compiled once and kept under the hash of what they were made from.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{Outcome, has_program, needs};

const PRELUDE: &str = "\
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
";

/// A right solution to `sum`.
pub fn sum() -> PathBuf {
    sum_with("")
}

/// A solution to `sum` that runs `statements` between reading `a` and `b` and printing `a + b`.
pub fn sum_with(statements: &str) -> PathBuf {
    c(&sum_source(statements), &[])
}

pub fn sum_source(statements: &str) -> String {
    format!(
        r#"int main(void) {{
            long a, b;
            if (scanf("%ld %ld", &a, &b) != 2) return 9;
            {{ {statements} }}
            printf("%ld\n", a + b);
        }}"#
    )
}

/// A C program whose `main` is `statements`.
pub fn main_of(statements: &str) -> PathBuf {
    c(&format!("int main(void) {{ {statements} }}"), &[])
}

/// A C program, with the usual headers included. It is unoptimised unless `flags` say otherwise.
pub fn c(source: &str, flags: &[&str]) -> PathBuf {
    compile("cc", "main.c", &format!("{PRELUDE}{source}"), &[&["-pthread"], flags].concat())
}

/// What `compiler FILE_NAME -o OUTPUT FLAGS` makes of `source`.
pub fn compile(compiler: &str, file_name: &str, source: &str, flags: &[&str]) -> PathBuf {
    build(&[&[compiler, file_name, "-o", "out"], flags].concat(), file_name, source)
}

/// As [`build`], or nothing if the test must be skipped for want of the compiler.
pub fn build_if_able(command: &[&str], file_name: &str, source: &str) -> Option<PathBuf> {
    let is_able = place(command, source).exists() || has_program(command[0]);
    needs(command[0], is_able).then(|| build(command, file_name, source))
}

/// The file `out` that `command` makes of `source`, which is saved as `file_name`.
fn build(command: &[&str], file_name: &str, source: &str) -> PathBuf {
    let program = place(command, source);
    if !program.exists() {
        let cache = program.parent().unwrap();
        fs::create_dir_all(cache).unwrap();
        // Tests that want the same program race to build it, and each rename is whole.
        let folder = tempfile::tempdir_in(cache).unwrap();
        fs::write(folder.path().join(file_name), source).unwrap();
        Outcome::of(Command::new(command[0]).current_dir(&folder).args(&command[1..])).ok();
        fs::rename(folder.path().join("out"), &program).unwrap();
    }
    program
}

fn place(command: &[&str], source: &str) -> PathBuf {
    let built_in = || Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
    let cache = env::var_os("JUDGE_TEST_CACHE").map_or_else(built_in, PathBuf::from);
    let hash = blake3::hash(format!("{:?}", (command, source)).as_bytes());
    std::path::absolute(cache.join(&hash.to_hex()[..20])).unwrap()
}
