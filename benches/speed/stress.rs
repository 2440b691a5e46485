//! How soon `judge stress` finds and shrinks the bundled problems' wrong answers.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::rig::{Rig, percentile, row, succeed};

const SEEDS: u64 = 5;

pub fn bundled_mistakes() {
    let rig = Rig::new();
    let daemon = rig.serve("data", 2);
    let stress = |slug: &str, file: &Path, args: &[&str]| -> Value {
        let mut command = daemon.command();
        command.args(["stress", "--json", slug]).arg(file).args(args);
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    };
    let figure = |result: &Value, name: &str| result[name].as_u64().unwrap();
    for slug in ["snake", "flood"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems").join(slug);
        let build = |source: &Path| {
            let program = rig.path(source.file_stem().unwrap().to_str().unwrap());
            succeed(
                Command::new("rustc").args(["--edition=2024", "-O", "-o"]).args([&program, source]),
            );
            program
        };
        let right = build(&folder.join("submissions/accepted/reference.rs"));
        let result = stress(slug, &right, &["--budget=3"]);
        let rate = figure(&result, "tried") * 1000 / figure(&result, "search_ms");
        row(&format!("{slug}: inputs a second"), rate);
        let listing = fs::read_dir(folder.join("submissions/wrong_answer")).unwrap();
        let mut sources: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
        sources.sort();
        for program in sources.iter().map(|source| build(source)) {
            let (mut times, mut lines) = (Vec::new(), Vec::new());
            for seed in 0..SEEDS {
                let result = stress(slug, &program, &["--verdict=WA", &format!("--seed={seed}")]);
                let taken = figure(&result, "search_ms") + figure(&result, "shrink_ms");
                times.push(Duration::from_millis(taken));
                lines.extend(result["input"].as_str().map(|input| input.lines().count()));
            }
            row(
                &format!("{slug}: {}", program.file_name().unwrap().display()),
                format!("median {:.1?}, lines {lines:?}", percentile(times, 50)),
            );
        }
    }
}
