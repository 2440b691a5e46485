//! What runs here is graded. What cannot is refused at once, with how to rebuild it.

use std::fs::{self, File};

use serde_json::json;

use crate::harness::programs::{c, compile, sum, sum_source};
use crate::harness::{Judge, assert_fields, column, has_program, needs};

fn built_with(flags: &[&str]) -> Vec<u8> {
    fs::read(c(&sum_source(""), flags)).unwrap()
}

/// A working program, with `bytes` written over it at `offset`.
fn patched(offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut program = built_with(&[]);
    program[offset..][..bytes.len()].copy_from_slice(bytes);
    program
}

/// A working program, in which the first `name` is now `other`.
fn renamed(name: &str, other: &str) -> Vec<u8> {
    patched(memchr::memmem::find(&built_with(&[]), name.as_bytes()).unwrap(), other.as_bytes())
}

#[track_caller]
fn assert_refused(judge: &Judge, file: impl AsRef<[u8]>, words: &[&str]) {
    judge.write("program", file);
    judge.run("submit sum program").refused(words);
    assert_eq!(judge.json("history"), json!([]));
}

#[test]
fn static_and_dynamic_programs_run_even_without_the_execute_bit() {
    let judge = Judge::with_sum();
    for flags in [&[][..], &["-static"], &["-no-pie", "-s"], &["-Wl,--no-as-needed", "-lm"]] {
        let submission = judge.submit("sum", judge.write("a.out", built_with(flags)));
        assert_eq!(submission["verdict"], "AC", "{flags:?}: {submission}");
    }
}

#[test]
fn a_cpp_program_finds_its_libraries() {
    if needs("g++", has_program("g++")) {
        let source = "#include <iostream>
            int main() { long a, b; std::cin >> a >> b; std::cout << a + b << std::endl; }";
        let submission = Judge::with_sum().submit("sum", compile("g++", "main.cpp", source, &[]));
        assert_fields(&submission, json!({"verdict": "AC"}));
    }
}

#[test]
fn a_program_for_another_system_is_refused() {
    let judge = Judge::with_sum();
    let padded = |head: &[u8]| [head, &[0; 200]].concat();
    assert_refused(&judge, padded(b"MZ\x90\0\x03"), &["Windows", "source file", "-static"]);
    assert_refused(&judge, padded(b"\xcf\xfa\xed\xfe\x0c\0\0\x01"), &["macOS", "Linux"]);
    assert_refused(&judge, padded(b"\xca\xfe\xba\xbe\0\0\0\x02"), &["macOS", "Linux"]);
    const OS_ABI: usize = 7;
    assert_refused(&judge, patched(OS_ABI, &[9]), &["another operating system", "Linux"]);
}

#[test]
fn a_program_for_another_cpu_is_refused() {
    const MACHINE: usize = 18;
    let judge = Judge::with_sum();
    let rival = if cfg!(target_arch = "aarch64") { (62, "x86_64") } else { (183, "ARM64") };
    for (machine, name) in [rival, (40, "32-bit ARM"), (3, "32-bit x86"), (243, "RISC-V")] {
        assert_refused(&judge, patched(MACHINE, &[machine, 0]), &[name, std::env::consts::ARCH]);
    }
}

#[test]
fn what_is_not_yet_a_program_is_refused() {
    let judge = Judge::with_sum();
    assert_refused(&judge, "", &["empty"]);
    assert_refused(&judge, built_with(&["-c"]), &["object file", "-c"]);
    assert_refused(&judge, built_with(&["-shared", "-fPIC"]), &["shared library", "-shared"]);
    for length in [4, 20, 64, 200, 2000] {
        assert_refused(&judge, &built_with(&[])[..length], &["cut short", "again"]);
    }
    judge.run("submit sum sum").refused(&["folder"]);
    judge.run("submit sum absent").refused(&["absent", "No such file"]);
}

#[test]
fn a_program_that_needs_what_the_host_lacks_is_refused() {
    let judge = Judge::with_sum();
    let elsewhere = built_with(&["-Wl,--dynamic-linker=/nix/store/ld.so"]);
    assert_refused(&judge, elsewhere, &["/nix/store/ld.so", "-static"]);
    if needs("glibc", cfg!(target_env = "gnu")) {
        assert_refused(&judge, renamed("libc.so.6", "libq.so.9"), &["libq.so.9", "-static"]);
        assert_refused(&judge, renamed("GLIBC_2.", "GLIBC_9."), &["GLIBC_9.", "newer", "-static"]);
    }
}

#[test]
fn a_file_that_is_too_large_is_refused_with_the_limit() {
    let judge = Judge::with_config("max_submission_mib = 1");
    judge.add_sum("");
    File::create(judge.path("huge")).unwrap().set_len(1 << 40).unwrap();
    judge.run("submit sum huge").refused(&["1 MiB", "strip"]);
    let padded = [built_with(&[]), vec![0; 1 << 20]].concat();
    let response = judge.http("POST /api/v1/problems/sum/submissions?file_name=a", &[], padded);
    assert_eq!(response.status, 413, "{}", response.text());
    assert_eq!(judge.json("history"), json!([]));
}

/// A file that is written while another thread forks can fail to start as "text file busy".
#[test]
fn hundreds_of_new_programs_all_start() {
    const SENDERS: usize = 4;
    const EACH: usize = 125;
    let judge = Judge::with_config("workers = 8");
    judge.add_sum("--time-limit 10");
    let program = fs::read(sum()).unwrap();
    std::thread::scope(|scope| {
        for sender in 0..SENDERS {
            let (judge, program) = (&judge, &program);
            scope.spawn(move || {
                for number in 0..EACH {
                    let distinct = [program, format!("{sender} {number}").as_bytes()].concat();
                    let route = "POST /api/v1/problems/sum/submissions?file_name=a&trial=true";
                    assert_eq!(judge.http(route, &[], distinct).status, 201);
                }
            });
        }
    });
    judge.wait_until_idle();
    assert_eq!(column(&judge.json("history --limit 1000"), "verdict"), ["AC"; SENDERS * EACH]);
    assert!(!judge.log().contains("trying again"), "{}", judge.log());
}
