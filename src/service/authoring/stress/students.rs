//! What a student's search may do, and what it must keep from them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::api::Stress;
use crate::model::{Blob, Digest, Hash, Result, Spec, refuse};
use crate::service::{Caller, Service};

pub const MAX_BUDGET: Duration = Duration::from_secs(30);
/// Up to this size, an input is known for a hidden test's however it is spaced.
const RESPACED_BYTES: u64 = 256 << 10;

/// The students who have a search going.
#[derive(Default)]
pub struct Searchers(Mutex<HashSet<i64>>);

/// A student's one search, which lasts until this is dropped.
pub struct Turn<'a> {
    searchers: &'a Searchers,
    user: i64,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.searchers.0.lock().remove(&self.user);
    }
}

/// Recognises the inputs of a problem's hidden tests.
pub struct Secrets(HashSet<Hash>);

impl Secrets {
    pub fn include(&self, input: &[u8]) -> bool {
        self.0.contains(&Blob::of(input).hash) || self.0.contains(&hash_of_words(input))
    }
}

impl Service {
    /// Refuses a search that `caller` may not make. A student gets a turn, and staff need none.
    pub(super) fn allow_search(
        &self,
        caller: &Caller,
        spec: &Spec,
        request: &Stress,
    ) -> Result<Option<Turn<'_>>> {
        if caller.is_staff() {
            return Ok(None);
        }
        if !spec.authoring.students_may_stress() {
            refuse!(Forbidden(SamplesOnly): "this problem does not let students search for failing inputs; a trial runs the public tests");
        }
        if request.file.is_some() {
            refuse!(Forbidden(StressSubmission): "{}", Stress::SUBMIT_FIRST);
        }
        if !self.searchers.0.lock().insert(caller.id) {
            refuse!(Conflict: "you already have a search going; wait for it, or stop it");
        }
        Ok(Some(Turn { searchers: &self.searchers, user: caller.id }))
    }

    pub(super) async fn secrets(&self, spec: Arc<Spec>) -> Result<Secrets> {
        self.with_cache(move |cache| {
            let hidden = spec.tests.iter().filter(|test| !test.is_sample());
            let hashes = hidden.map(|test| match test.input.size {
                ..=RESPACED_BYTES => Ok(hash_of_words(&cache.head(test.input, RESPACED_BYTES)?)),
                _ => Ok(test.input.hash),
            });
            hashes.collect::<Result<_>>().map(Secrets)
        })
        .await
    }
}

fn hash_of_words(input: &[u8]) -> Hash {
    let words = input.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.fold(&mut Digest::default(), Digest::add).finish()
}
