//! Asks before a form replaces or destroys something.
//!
//! A handler previews the change, and if there is something to ask, answers with [`ask`]. That page
//! holds the whole form, and its button sends the form to the same address again, confirmed.

use askama::Template;
use axum::response::Response;

use super::form::Form;
use super::visit::PageContext;
use crate::model::Digest;
use crate::server::error::Result;

const ANSWER_FIELD: &str = "confirmed";

pub struct Question {
    /// Such as "Replace the test secret/3?".
    pub title: String,
    /// What would happen, a sentence each.
    pub consequences: Vec<String>,
    /// The label of the button that goes ahead.
    pub button: &'static str,
    /// The address to go back to.
    pub back: String,
}

impl Question {
    /// Whether to ask: there are consequences, and `form` has not agreed to exactly these.
    pub fn is_open(&self, form: &Form) -> bool {
        !self.consequences.is_empty() && form.text(ANSWER_FIELD) != self.fingerprint()
    }

    /// What a form sends to agree to these consequences.
    pub fn fingerprint(&self) -> String {
        let mut digest = Digest::default();
        self.consequences.iter().fold(&mut digest, Digest::add).finish().to_string()
    }
}

#[derive(Template)]
#[template(path = "confirm.html")]
struct Confirm<'a> {
    page: &'a PageContext,
    question: Question,
    fields: Vec<(String, String)>,
}

pub fn ask(page: &PageContext, question: Question, form: Form) -> Result<Response> {
    let mut fields = form.into_fields();
    fields.insert(ANSWER_FIELD.into(), question.fingerprint());
    page.show(Confirm { page, question, fields: fields.into_iter().collect() })
}
