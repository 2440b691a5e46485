//! What the name of its folder under `submissions/` says of an example solution.

use crate::model::Verdict::{self, Ac, Ce, Rte, Tle, Wa};
use crate::model::{Dialect, Expected, Rule};

/// The verdict that a folder, `submissions.yaml` or DOMjudge means by `name`, however it is spelled.
pub fn verdict_named(name: &str) -> Option<Verdict> {
    match name.to_ascii_lowercase().replace(['_', '-'], "").as_str() {
        "ac" | "accepted" | "correct" => Some(Ac),
        "wa" | "wronganswer" | "nooutput" | "ole" | "outputlimit" | "outputlimitexceeded" => {
            Some(Wa)
        }
        "tle" | "timelimit" | "timelimitexceeded" => Some(Tle),
        "rte" | "runtimeerror" | "runerror" | "mle" | "memorylimit" | "memorylimitexceeded" => {
            Some(Rte)
        }
        "ce" | "compileerror" | "compilererror" => Some(Ce),
        _ => None,
    }
}

/// `None` for a folder whose name says nothing. Otherwise there is at most one rule.
pub fn of_folder(folder: &str, dialect: Dialect) -> Option<Expected> {
    // Before 2025-09, tools looked only at the verdict of the whole, and packages rely on that.
    let is_strict = dialect == Dialect::Modern;
    let verdict = verdict_named(folder);
    let (permitted, required): (&[_], &[_]) = match (verdict, folder) {
        (Some(Ac), _) => (&[Ac], &[]),
        (Some(Wa), _) => (&[Ac, Wa], &[Wa]),
        (Some(Tle), _) if is_strict => (&[Ac, Tle], &[Tle]),
        (Some(Tle), _) => (&[Ac, Wa, Tle], &[Tle]),
        (Some(Rte), _) if is_strict => (&[Ac, Rte], &[Rte]),
        (Some(Rte), _) => (&[], &[Rte]),
        (Some(other), _) => return Some(Expected { overall: vec![other], ..Expected::default() }),
        (_, "rejected") => (&[], &[Wa, Tle, Rte]),
        (_, "brute_force") => (&[Ac, Tle, Rte], &[Tle, Rte]),
        (_, "partially_accepted") => {
            let overall = if is_strict { Vec::new() } else { vec![Ac] };
            return Some(Expected { overall, best_score: Some(false), ..Expected::default() });
        }
        _ => return None,
    };
    let rule = Rule { permitted: permitted.into(), required: required.into(), ..Rule::default() };
    Some(Expected {
        overall: verdict.filter(|_| !is_strict).into_iter().collect(),
        bounds_time_limit: if is_strict { forbids_slowness(&rule) } else { verdict == Some(Ac) },
        rules: vec![rule],
        best_score: None,
    })
}

/// Whether a solution that meets `rule` ends in time on every test.
pub fn forbids_slowness(rule: &Rule) -> bool {
    rule.scope.is_empty() && !rule.permitted.is_empty() && !rule.permitted.contains(&Tle)
}
