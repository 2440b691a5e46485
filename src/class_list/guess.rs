//! Works out the columns of a list with no header from its cells, or refuses if they leave a doubt.

use std::collections::HashSet;

use super::cells::{self, is_email, is_number, is_personal_name, is_plain_username};
use super::columns::{Kind, Layout, ask_for_columns};
use super::rows::{Row, values, width};
use crate::model::{Profile, Refusal};

pub fn layout(rows: &[Row]) -> Result<Layout, Refusal> {
    let used: Vec<_> = (0..width(rows)).filter(|&at| values(rows, at).next().is_some()).collect();
    // These messages quote no cell, since it may be a password.
    let doubt = |what: String| {
        ask_for_columns(&format!("the list has no header that the judge knows, and {what}"))
    };
    let mut layout = Layout::default();
    for &column in &used {
        let Some(kind) = kind_of(rows, column, used.len() == 1) else {
            return Err(doubt(format!("it is unclear what column {} holds", column + 1)));
        };
        if !layout.insert(kind, column) {
            let other = layout.column(kind).unwrap_or_default();
            let what = match kind {
                Kind::Email => "emails, though each person needs a line of their own",
                Kind::StudentId => "numbers",
                _ => "names",
            };
            return Err(doubt(format!(
                "columns {} and {} both hold {what}",
                other + 1,
                column + 1
            )));
        }
    }
    if let Some((short, full)) = layout.column(Kind::AnyName).zip(layout.column(Kind::FullName))
        && !rows.iter().all(|row| is_short_for(row.cell(short), row.cell(full)))
    {
        let (first, second) = (short.min(full) + 1, short.max(full) + 1);
        return Err(doubt(format!(
            "columns {first} and {second} could be a first and a last name"
        )));
    }
    Ok(layout)
}

fn kind_of(rows: &[Row], column: usize, is_only_column: bool) -> Option<Kind> {
    let cells = || values(rows, column).filter(|cell| cell.contains(char::is_alphanumeric));
    let count = cells().count();
    if count == 0 {
        Some(Kind::Ignored)
    } else if cells().all(is_email) {
        Some(Kind::Email)
    } else if cells().all(|cell| is_number(cell) || cells::is_rounded_number(cell)) {
        (is_only_column || are_ids(rows, column)).then_some(Kind::StudentId)
    } else if column > 0 && cells().all(|cell| cells::role(cell).is_some()) {
        Some(Kind::Role)
    } else if cells().all(Profile::is_name) {
        let are_usernames = 2 * cells().filter(|cell| is_plain_username(cell)).count() > count;
        let can_be_names = is_only_column || cells().all(is_personal_name);
        match are_usernames && !is_only_column {
            true if column > 0 && cells().any(cells::is_like_password) => None,
            true => Some(Kind::Username),
            false => can_be_names.then_some(Kind::AnyName),
        }
    } else {
        let is_name = |cell| {
            is_personal_name(cell)
                || Profile::is_name(cell)
                    && (is_only_column || cell.chars().all(char::is_alphabetic))
        };
        cells().all(is_name).then_some(Kind::FullName)
    }
}

/// Whether `short` is a user name made from `full`, as `Ada` and `AKING` are from `Ada King`.
fn is_short_for(short: &str, full: &str) -> bool {
    let short = cells::key(short);
    let is_its_end = |word: String| word == short || word.len() > 2 && short.ends_with(&word);
    short.is_empty() || full.split(' ').map(cells::key).any(is_its_end)
}

/// Numbers are not ids if they only count the rows, or if different people share one, like a year.
fn are_ids(rows: &[Row], column: usize) -> bool {
    let counts_rows = column == 0
        && rows.len() > 1
        && rows.iter().zip(1..).all(|(row, number)| row.cell(0).parse() == Ok(number));
    let filled = rows.iter().filter(|row| !row.cell(column).is_empty());
    let people: HashSet<_> = filled.map(|row| &row.cells).collect();
    let numbers: HashSet<_> = values(rows, column).collect();
    !counts_rows && numbers.len() == people.len()
}
