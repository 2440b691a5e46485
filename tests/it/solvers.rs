//! The bundled problems' own programs: generators make valid inputs, each problem's two solvers
//! agree on them, and validators say where an input breaks which rule.

use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Output, Stdio};

const VALID: i32 = 42;
const INVALID: i32 = 43;

/// Runs a program that the build script compiled, named by its path under `problems`.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> Output {
    let mut child = Command::new(format!("{}/programs/{program}", env!("OUT_DIR")))
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("cannot start {program}: {error}"));
    // Each program reads all its input before it writes, so this cannot deadlock.
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

/// What a program that must succeed prints.
fn printed(program: &str, arguments: &[&str], input: &str) -> String {
    let output = run(program, arguments, input.as_bytes());
    assert!(output.status.success(), "{program} {arguments:?} gave {output:?} on\n{input}");
    String::from_utf8(output.stdout).unwrap()
}

/// The validator's message, or `None` if it accepts `input`.
fn refusal(problem: &str, input: &[u8]) -> Option<String> {
    let output = run(&format!("{problem}/input_validators/validate"), &[], input);
    match output.status.code() {
        Some(VALID) => None,
        Some(INVALID) => Some(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("the validator gave {output:?} on {}", input.escape_ascii()),
    }
}

/// Spreads `index` over all 64 bits, so that seeds are not only small numbers.
fn scramble(index: usize) -> u64 {
    (index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Generates `count` inputs, going through every family at every size, and checks each.
fn assert_solvers_agree(problem: &str, second: &str, families: &[&str], count: usize) {
    let mut distinct = HashSet::new();
    for index in 0..count {
        let seed = scramble(index).to_string();
        let size = (1 + index / families.len() % 100).to_string();
        let arguments = [families[index % families.len()], &seed, &size];
        let input = printed(&format!("{problem}/generators/generate"), &arguments, "");
        assert_eq!(refusal(problem, input.as_bytes()), None, "generate {arguments:?}");
        let [answer, check] = ["reference", second]
            .map(|name| printed(&format!("{problem}/submissions/accepted/{name}"), &[], &input));
        assert_eq!(answer, check, "generate {arguments:?}");
        distinct.insert(input);
    }
    assert!(distinct.len() > count * 9 / 10, "only {} of {count} inputs differ", distinct.len());
}

/// Each case is an input, the line that must be named, and words of the rule that it breaks.
fn assert_refused(problem: &str, cases: &[(&str, usize, &str)]) {
    for &(input, line, rule) in cases {
        let message = refusal(problem, input.as_bytes()).unwrap_or_default();
        let named = message.starts_with(&format!("line {line}: ")) && message.contains(rule);
        assert!(named, "{input:?} breaks `{rule}` on line {line}, but got {message:?}");
    }
}

/// The 500 inputs hold over 2,000 boards.
#[test]
fn flood_solvers_agree_on_generated_inputs() {
    let families = ["random", "patches", "stripes", "islands", "batch"];
    assert_solvers_agree("flood", "breadth_first", &families, 500);
}

#[test]
fn snake_solvers_agree_on_generated_inputs() {
    let families = ["scatter", "maze", "walls", "corridor", "burrow", "coil"];
    assert_solvers_agree("snake", "best_first", &families, 2000);
}

#[test]
fn snake_solvers_stop_when_the_goal_is_walled_off() {
    let input = "20 20 8  9 1 9 2 9 3 9 4 9 5 9 6 9 7 9 8  2  1 2 2 1";
    for solver in ["reference", "best_first"] {
        assert_eq!(printed(&format!("snake/submissions/accepted/{solver}"), &[], input), "-1\n");
    }
}

#[test]
fn the_flood_validator_names_the_line_and_the_rule() {
    let too_many = "1\n0\n".repeat(21) + "0\n";
    assert_refused(
        "flood",
        &[
            ("", 1, "the input ends"),
            ("0\n", 1, "at least one board"),
            ("1\n0\n9\n", 3, "from 0 to 8"),
            ("2\n0 1\n2 6\n0\n", 3, "a colour must be from 0 to 5"),
            ("1\n99999999999999999999999\n0\n", 2, "from 0 to 5"),
            ("1\n-1\n0\n", 2, "digits only"),
            ("1\n01\n0\n", 2, "leading zero"),
            ("2\n0 1\n2\n", 3, "ends where a colour"),
            ("1\n3\n", 2, "closing 0"),
            ("1\n3\n0\n\n1\n", 5, "nothing may follow"),
            (&too_many, 41, "at most 20 boards"),
        ],
    );
}

#[test]
fn the_snake_validator_names_the_line_and_the_rule() {
    assert_refused(
        "snake",
        &[
            ("", 1, "the input ends"),
            ("1 3 2\n", 1, "N must be from 2 to 20"),
            ("3 21 2\n", 1, "M must be from 2 to 20"),
            ("3 3 1\n", 1, "L must be from 2 to 8"),
            ("3 3 9\n", 1, "L must be from 2 to 8"),
            ("3 3 2.0\n", 1, "digits only"),
            ("2 3 2\n3 1\n", 2, "row of the head must be from 1 to 2"),
            ("3 2 2\n2 2\n2 3\n", 3, "column of a segment must be from 1 to 2"),
            ("3 3 2\n2 2\n3 3\n0\n", 3, "share an edge"),
            ("3 3 3\n2 2\n2 3\n2 2\n0\n", 4, "cross itself"),
            ("3 3 2\n2 2\n2 3\n", 3, "ends where K"),
            ("3 3 2\n2 2\n2 3\n10\n", 4, "K must be from 0 to 9"),
            ("3 3 2\n2 2\n2 3\n1\n0 1\n", 5, "row of an obstacle"),
            ("3 3 2\n2 2\n2 3\n1\n2 3\n", 5, "lie on the snake"),
            ("3 3 2\n2 2\n2 3\n2\n3 3\n", 5, "ends where the row of an obstacle"),
            ("3 3 2\n2 2\n2 3\n0\n3 3\n", 5, "nothing may follow"),
            // The goal is blocked, walled off, and behind a snake with no room to turn round.
            ("3 3 2\n2 2\n2 3\n1\n1 1\n", 2, "able to reach"),
            ("3 3 2\n2 2\n2 3\n2\n1 2\n2 1\n", 2, "able to reach"),
            ("2 3 2\n1 3\n1 2\n1\n2 3\n", 2, "able to reach"),
        ],
    );
}

const SAMPLES: [(&str, &str); 2] = [
    ("flood", include_str!("../../problems/flood/data/sample/1.in")),
    ("snake", include_str!("../../problems/snake/data/sample/1.in")),
];

#[test]
fn validators_accept_any_spacing() {
    for (problem, sample) in SAMPLES {
        for gap in [" ", "\n", "\t", " \r\n\r\n  "] {
            let input = sample.split_whitespace().collect::<Vec<_>>().join(gap);
            assert_eq!(refusal(problem, input.as_bytes()), None, "{input:?}");
        }
    }
}

#[test]
fn validators_name_the_line_of_any_stray_byte() {
    let strays = (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit() && !byte.is_ascii_whitespace());
    for (index, stray) in strays.enumerate() {
        let (problem, sample) = SAMPLES[index % SAMPLES.len()];
        let (before, after) = sample.split_at((scramble(index) >> 32) as usize % sample.len());
        let input = [before.as_bytes(), &[stray], after.as_bytes()].concat();
        let message = refusal(problem, &input).unwrap_or_default();
        let line = 1 + before.matches('\n').count();
        assert!(message.starts_with(&format!("line {line}: ")), "{message:?} for {input:?}");
        assert!(!message.trim_end().contains(char::is_control), "{message:?}");
    }
}
