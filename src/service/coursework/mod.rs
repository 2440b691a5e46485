//! Extensions, overrides and the gradebook.

mod adjustments;
mod gradebook;

use jiff::Timestamp;

use crate::api;
use crate::model::Result;
use crate::service::submissions::staleness::StaleCheck;
use crate::service::{Caller, Service};
use crate::store::Store;

/// The use cases of a course, as of one moment.
pub struct Coursework<'a> {
    store: &'a Store,
    stale_check: StaleCheck<'a>,
    now: Timestamp,
}

impl Service {
    pub fn coursework(&self) -> Coursework<'_> {
        Coursework { store: &self.store, stale_check: self.stale_check(), now: Timestamp::now() }
    }

    /// The submission of the caller's that is shown beside a problem's name.
    pub async fn standing(&self, caller: &Caller, slug: &str) -> Result<Option<api::Submission>> {
        let (problem, spec) = self.open_problem(caller, slug).await?;
        let id = self.coursework().headline(caller.id, &problem, &spec).await?;
        Ok(self.views(caller, self.store.submissions(id.as_slice()).await?).await?.pop())
    }
}
