//! `data/invalid_input`, `data/invalid_output` and `data/valid_output`.

use super::{Fixture, MODERN, checker, test_names};
use crate::harness::programs;

#[test]
fn an_invalid_input_is_validated_with_its_own_arguments() {
    let source = r#"int main(int argc, char **argv) {
        long a;
        return scanf("%ld", &a) == 1 && a <= (argc > 1 ? atoi(argv[1]) : 100) ? 42 : 43;
    }"#;
    let p = Fixture::with_tests(MODERN);
    p.file("data/invalid_input/a.in", "50 1\n").file("data/invalid_input/b.in", "7 1\n");
    p.judge.run("verify p").ok().notes(&["no input validator"]);
    p.program("input_validators/most", programs::c(source, &[]));
    p.file("data/invalid_input/test_group.yaml", "input_validator_args: [9]");
    p.judge.run("verify p").exits(1).prints(&["b.in: should be invalid", "1 other error"]);
    p.file("data/invalid_input/b.yaml", "input_validator_args: {most: [5]}").add().ok();
    assert_eq!(test_names(&p.judge, "p").len(), 3);
    p.judge.run("problem export p copy").ok();
    p.judge.run("verify copy").ok();
}

#[test]
fn known_outputs_must_get_their_verdicts() {
    let p = Fixture::with_tests(MODERN);
    for (name, output) in [("invalid_output/high", "4"), ("valid_output/near", "3.01")] {
        p.file(&format!("data/{name}.in"), "1 2\n").file(&format!("data/{name}.ans"), "3\n");
        p.file(&format!("data/{name}.out"), output);
    }
    p.judge.run("verify p").exits(1).prints(&["near.out: should be accepted", "1 other error"]);
    p.file("data/valid_output/near.yaml", "output_validator_args: [float_tolerance, 0.1]");
    p.judge.run("verify p").ok();
    p.file("data/sample/1.out", "12\n").judge.run("verify p").exits(1).prints(&["sample/1.out"]);
    p.program("output_validator/lax", checker("")).add().ok();
    p.judge.run("problem export p copy").ok();
    p.judge.run("verify copy").exits(1).prints(&["high.out: should be rejected", "1 other error"]);
    p.remove("data/invalid_output/high.ans").add().ok().notes(&["high.in: it needs both"]);
}
