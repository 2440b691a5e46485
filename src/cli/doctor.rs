//! `judge doctor`.

use anyhow::Result;

use super::output::{BAD, BOLD, GOOD, NOTABLE, paint};
use super::{Exit, Global};
use crate::model::api::{Diagnosis, Layer};
use crate::model::text;
use crate::service::diagnose;

pub fn run(global: &Global) -> Result<Exit> {
    let diagnosis = diagnose()?;
    global.print(&diagnosis, in_words)?;
    Ok(if diagnosis.ok { Exit::Done } else { Exit::Negative })
}

fn in_words(diagnosis: &Diagnosis) -> String {
    let mut words = format!("{}\n", paint(BOLD, "Sandbox"));
    for Layer { name, holds, detail, fix } in &diagnosis.layers {
        words += &line(*holds, name, detail, fix.as_deref());
    }
    words
        + &match diagnosis.ok {
            true => paint(GOOD, "\nThis host can grade safely."),
            false => paint(BAD, "\nThis host cannot grade until the above is fixed."),
        }
}

fn line(works: bool, name: &str, detail: &str, fix: Option<&str>) -> String {
    let mark = if works { paint(GOOD, "ok     ") } else { paint(NOTABLE, "missing") };
    let fix = fix.map(|fix| format!("{:22}fix: {fix}\n", "")).unwrap_or_default();
    format!("  {mark} {name:11} {}\n{fix}", text::one_line(detail))
}
