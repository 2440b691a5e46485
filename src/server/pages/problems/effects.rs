//! Asks before a form replaces or removes any part of a problem, and says afterwards what it did.
//!
//! The question carries the revision that it is about. If the problem changes before the answer
//! comes, the question is asked again.

use crate::model::Result;
use crate::server::pages::confirm::Question;
use crate::server::pages::form::Form;
use crate::service::{Consent, Effect};

pub const SEEN_REVISION: &str = "seen_revision";

/// What the sender of a form has agreed to.
pub fn consent(form: &Form) -> Result<Consent> {
    Ok(form.value(SEEN_REVISION)?.map_or(Consent::Additions, Consent::Revision))
}

/// The question about a change that was not made. Sending `form` again then agrees to the change.
pub fn question(
    effect: &Effect,
    form: &mut Form,
    title: String,
    button: &'static str,
    back: String,
) -> Question {
    form.set(SEEN_REVISION, effect.base.to_string());
    let consequences = effect.changes.iter().map(|change| {
        let quotes = effect.quotes.iter().filter(|quote| change.tests.contains(&quote.test));
        let quotes: String = quotes.map(|quote| format!("\n{quote}")).collect();
        format!("this {}{quotes}", change.in_words(false))
    });
    Question { title, consequences: consequences.collect(), button, back }
}

/// Says what a change did, such as "Added 1 test (secret/4); replaced the answer of secret/3."
pub fn summary(effect: &Effect) -> String {
    let changes: Vec<_> = effect.changes.iter().map(|change| change.in_words(true)).collect();
    match changes.join("; ").split_at_checked(1) {
        Some((first, rest)) => format!("{}{rest}.", first.to_uppercase()),
        None => "Nothing was added or replaced.".into(),
    }
}
