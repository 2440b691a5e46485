//! Corrects titles that the first release took from a commented-out `\problemname`.

use tracing::warn;

use crate::model::Result;
use crate::package::statements;
use crate::service::Service;
use crate::store::ProblemRow;

impl Service {
    /// A problem whose statement cannot be read keeps its title, and the daemon starts all the same.
    pub async fn correct_titles(&self) -> Result<()> {
        for problem in self.store.problems().await?.into_iter().filter(|problem| !problem.retired) {
            if let Err(fault) = self.correct_title(&problem).await {
                warn!(slug = problem.slug, "could not check the title: {fault}");
            }
        }
        Ok(())
    }

    async fn correct_title(&self, problem: &ProblemRow) -> Result<()> {
        let slug = &problem.slug;
        let _editing = self.edit(slug).await;
        let spec = self.store.spec(problem.id, problem.revision).await?;
        let corrected = self.with_cache(move |cache| statements::retitled(&spec, cache));
        let Some(mut spec) = corrected.await? else { return Ok(()) };
        if spec.presentation.name.is_empty() {
            spec.presentation.name.clone_from(slug);
        }
        let detail = "the title, which had been taken from a comment";
        let log_entry = self.as_owner().log_entry("problem set", slug, detail);
        self.store
            .save_problem(&self.cache, slug, Some(&spec), problem.availability, &log_entry)
            .await?;
        Ok(())
    }
}
