//! A problem's tests: reading, adding and removing them.

use askama::Template;
use axum::response::Response;

use super::assets;
use super::form::Form;
use super::paging::{Paged, Paging};
use super::visit::{Frame, Visit};
use crate::model::api::{AddTests, GenerateTests, Problem, Sample, Source, Test, TestPart, Upload};
use crate::model::{refuse, text};
use crate::server::error::Result;
use crate::server::extract::{Path, Query};
use crate::service::{Caller, Instructor, Service, Staff};

/// Of the tests that were just added, this many are shown with their answers.
const ADDED_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "tests.html")]
struct List<'a> {
    page: &'a Frame,
    problem: Problem,
    tests: Paged<Test>,
    added: Vec<Sample>,
    stale: usize,
}

#[derive(Template)]
#[template(path = "test.html")]
struct One<'a> {
    page: &'a Frame,
    problem: Problem,
    test: Sample,
}

pub async fn list(
    Visit { service, by, page, .. }: Visit<Caller>,
    Path(slug): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let stale = match Staff::try_from((*by).clone()) {
        Ok(staff) => service.staleness(&staff, &slug).await?.stale_count,
        Err(_) => 0,
    };
    let (problem, tests) =
        (service.problem(&by, &slug).await?, paging.cut(service.tests(&by, &slug).await?));
    page.show(List { page: &page, problem, tests, added: Vec::new(), stale })
}

pub async fn show(
    Visit { service, by, page, .. }: Visit<Caller>,
    Path((slug, name)): Path<(String, String)>,
) -> Result<Response> {
    let (problem, test) =
        (service.problem(&by, &slug).await?, service.test_preview(&by, &slug, &name).await?);
    page.show(One { page: &page, problem, test })
}

pub async fn file(
    Visit { service, by, .. }: Visit<Caller>,
    Path((slug, part, name)): Path<(String, TestPart, String)>,
) -> Result<Response> {
    let extension = if matches!(part, TestPart::Input) { "in" } else { "ans" };
    Ok(assets::download(
        service.test_file(&by, &slug, &name, part).await?,
        &format!("{name}.{extension}"),
    ))
}

pub async fn picture(
    Visit { service, by, .. }: Visit<Caller>,
    Path((slug, name)): Path<(String, String)>,
) -> Result<Response> {
    Ok(assets::picture(service.test_picture(&by, &slug, &name).await?))
}

pub async fn add(
    mut visit: Visit<Instructor>,
    Path(slug): Path<String>,
    mut form: Form,
) -> Result<Response> {
    let Visit { service, by, report, .. } = &visit;
    let added = async {
        service.add_tests(by, &slug, request(service, by, &mut form).await?, report).await
    }
    .await;
    let added = visit.outcome(added, form);
    after_change(visit, &slug, "Added", added).await
}

async fn request(service: &Service, by: &Staff, form: &mut Form) -> anyhow::Result<AddTests> {
    let mut inputs = form.uploads(service, by).await?.remove("files").unwrap_or_default();
    let mut answer = None;
    if let Some(pasted) = form.pasted("input") {
        inputs.push(Upload {
            path: "pasted.in".into(),
            file: service.upload(by, pasted).await?.into(),
        });
    }
    if let Some(pasted) = form.pasted("answer") {
        answer = Some(Upload {
            path: "pasted.ans".into(),
            file: service.upload(by, pasted).await?.into(),
        });
    }
    if inputs.is_empty() {
        refuse!("paste an input, or choose some files");
    }
    Ok(AddTests {
        inputs: inputs.into_iter().map(Source::File).collect(),
        answer,
        name: form.value("name")?,
        sample: form.is_ticked("sample"),
        replace: form.is_ticked("replace"),
        raw: false,
    })
}

pub async fn generate(
    mut visit: Visit<Instructor>,
    Path(slug): Path<String>,
    form: Form,
) -> Result<Response> {
    let request = GenerateTests { count: form.value("count")?.unwrap_or_default(), seed: None };
    let added = visit.service.generate_tests(&visit.by, &slug, request, &visit.report).await;
    let added = visit.outcome(added, form);
    after_change(visit, &slug, "Added", added).await
}

pub async fn remove(
    mut visit: Visit<Instructor>,
    Path((slug, name)): Path<(String, String)>,
    form: Form,
) -> Result<Response> {
    let removed = visit.service.remove_tests(&visit.by, &slug, &[name]).await;
    let removed = visit.outcome(removed, form);
    after_change(visit, &slug, "Removed", removed).await
}

async fn after_change(
    visit: Visit<Instructor>,
    slug: &str,
    deed: &str,
    changed: Option<Vec<Test>>,
) -> Result<Response> {
    let Visit { service, by, mut page, .. } = visit;
    page.path = format!("/problems/{slug}/tests");
    page.done =
        changed.as_ref().map(|tests| format!("{deed} {}.", text::count(tests.len(), "test")));
    let (tests, mut added) = (service.tests(&by, slug).await?, Vec::new());
    for test in changed.iter().flatten().take(ADDED_SHOWN) {
        if tests.iter().any(|stored| stored.name == test.name) {
            added.push(service.test_preview(&by, slug, &test.name).await?);
        }
    }
    let (problem, stale) =
        (service.problem(&by, slug).await?, service.staleness(&by, slug).await?.stale_count);
    page.show(List { page: &page, problem, tests: Paging::default().cut(tests), added, stale })
}
