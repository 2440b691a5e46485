//! `submissions/submissions.yaml`, with its patterns resolved to the names of tests.

use anyhow::{Context, Result};
use serde_json::Value;

use super::expectations::{forbids_slowness, verdict_named};
use super::glob::Glob;
use super::yaml::{self, Fields};
use crate::model::{Draft, Example, Expected, Rule, Verdict, refuse};
use crate::package::files::Files;

pub const FILE: &str = "submissions/submissions.yaml";
/// The most pairs of bytes, one of a pattern and one of a name, that matching may have to compare.
const MAX_WORK: usize = 500_000_000;
/// The most names of tests and groups that the examples' rules may hold between them.
const MAX_NAMES: usize = 1_000_000;

/// What one pattern says of the solutions that it matches.
#[derive(Default)]
struct Entry {
    language: Option<String>,
    entry_point: Option<String>,
    is_model: bool,
    bounds_time_limit: Option<bool>,
    /// For all tests.
    rule: Rule,
    scoped: Vec<Rule>,
}

/// Applies the file to `examples`, and returns the name of the model solution.
pub fn apply(
    files: &mut Files,
    examples: &mut [Example],
    drafts: &[Draft],
) -> Result<Option<String>> {
    let mut fields = Fields::read(files, FILE)?;
    let mut reader = Reader { drafts, notes: files.notes, work: 0 };
    let (mut model, mut names) = (None, 0);
    let mut stated_bounds = vec![None; examples.len()];
    // A folder's name sorts before the patterns within it, but not before those that start with `*`.
    let mut patterns = fields.keys();
    patterns.sort_by_key(|pattern| pattern.trim_end_matches('/').contains(['/', '*', '{']));
    for pattern in patterns {
        let entry = reader.entry(fields.nested(&pattern)?)?;
        let glob = reader.glob(&pattern, examples.iter().map(|example| &example.program.name))?;
        for (example, stated) in examples.iter_mut().zip(&mut stated_bounds) {
            if glob.find(example.program.name.trim_start_matches("submissions/")).is_none() {
                continue;
            }
            names += 1 + entry.scoped.iter().map(|rule| rule.scope.len()).sum::<usize>();
            if names > MAX_NAMES {
                refuse!(TooLarge: "{FILE} names tests over {MAX_NAMES} times; name their groups");
            }
            entry.amend(&mut example.expected, pattern.trim_end_matches('/') == example.folder);
            *stated = entry.bounds_time_limit.or(*stated);
            let program = &mut example.program;
            program.language = entry.language.clone().unwrap_or(program.language.clone());
            program.entry = entry.entry_point.clone().or(program.entry.take());
            model = model.or(entry.is_model.then(|| program.name.clone()));
        }
    }
    for (example, stated) in examples.iter_mut().zip(stated_bounds) {
        example.expected.bounds_time_limit = stated.unwrap_or(example.expected.bounds_time_limit);
    }
    Ok(model)
}

impl Entry {
    /// An entry for just a folder replaces that folder's defaults, key by key. Others add to them.
    fn amend(&self, expected: &mut Expected, is_folder: bool) {
        if self.rule == Rule::default() && self.scoped.is_empty() {
            return;
        }
        let mut rule = self.rule.clone();
        if let Some(default) = expected.rules.pop_if(|_| is_folder) {
            let or = |stated: Vec<_>, default| if stated.is_empty() { default } else { stated };
            rule.permitted = or(rule.permitted, default.permitted);
            rule.required = or(rule.required, default.required);
        }
        expected.rules.extend((rule != Rule::default()).then_some(rule));
        expected.rules.extend(self.scoped.iter().cloned());
        expected.overall.clear();
        expected.best_score = None;
        expected.bounds_time_limit = expected.rules.iter().any(forbids_slowness);
    }
}

struct Reader<'a> {
    drafts: &'a [Draft],
    notes: &'a mut Vec<String>,
    work: usize,
}

impl Reader<'_> {
    /// A pattern that will be matched against `names`.
    fn glob<'n>(&mut self, pattern: &str, names: impl Iterator<Item = &'n String>) -> Result<Glob> {
        let glob = Glob::new(pattern).context(FILE)?;
        self.work += (pattern.len() + 10) * names.map(String::len).sum::<usize>();
        if self.work > MAX_WORK {
            refuse!(TooLarge: "{FILE} has too many patterns for so many names; use fewer");
        }
        Ok(glob)
    }

    fn entry(&mut self, mut fields: Fields) -> Result<Entry> {
        let uses = [("lower", true), ("upper", false), ("false", false), ("true", true)];
        let mut entry = Entry {
            language: fields.text("language")?,
            entry_point: fields.text("entrypoint")?,
            is_model: fields
                .text("model_solution")?
                .is_some_and(|on| on.eq_ignore_ascii_case("true")),
            bounds_time_limit: fields.choice("use_for_time_limit", &uses)?,
            rule: rule(&mut fields)?,
            scoped: Vec::new(),
        };
        let is_scope = |key: &String| key != "authors" && fields.map[key].is_object();
        for pattern in fields.keys().into_iter().filter(is_scope).collect::<Vec<_>>() {
            let glob = self.glob(&pattern, self.drafts.iter().map(|draft| &draft.name))?;
            let mut scope: Vec<_> =
                self.drafts.iter().filter_map(|test| glob.find(&test.name)).collect();
            scope.dedup();
            let mut inner = fields.nested(&pattern)?;
            let rule = rule(&mut inner)?;
            inner.finish(&["use_for_time_limit"], self.notes)?;
            if scope.is_empty() {
                self.notes
                    .push(format!("{} matches no test, and was ignored", fields.at(&pattern)));
            } else if rule != Rule::default() {
                entry
                    .scoped
                    .push(Rule { scope: scope.into_iter().map(Into::into).collect(), ..rule });
            }
        }
        fields.finish(&["authors"], self.notes)?;
        Ok(entry)
    }
}

fn rule(fields: &mut Fields) -> Result<Rule> {
    const VERDICTS: &str = "a list of AC, WA, TLE and RTE";
    let message = |value: &Value| yaml::scalar(value).filter(|message| message.len() <= 500);
    Ok(Rule {
        scope: Vec::new(),
        permitted: fields.take("permitted", VERDICTS, verdicts)?.unwrap_or_default(),
        required: fields.take("required", VERDICTS, verdicts)?.unwrap_or_default(),
        score: fields.take("score", "a number, or the least and the greatest", score)?,
        message: fields.take("message", "text of up to 500 bytes", message)?,
    })
}

fn verdicts(value: &Value) -> Option<Vec<Verdict>> {
    let words = yaml::words(value).filter(|words| words.len() <= 8)?;
    words.iter().map(|word| verdict_named(word)).collect()
}

fn score(value: &Value) -> Option<[f64; 2]> {
    match value.as_array().map(Vec::as_slice) {
        Some([least, greatest]) => Some([yaml::number(least)?, yaml::number(greatest)?]),
        _ => yaml::number(value).map(|score| [score; 2]),
    }
}
