//! Listing, adding, generating and removing a problem's tests.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::sync::Arc;

use anyhow::Result;

use super::access::Sight;
use super::answers::Scrutiny;
use super::problems::{check_scoring, check_test_count, preview};
use super::{Caller, Instructor, Reporter, Service};
use crate::model::api::{self, TestPart};
use crate::model::{AnswerSource, Draft, Edits, Generator, Spec, names, refuse, text};
use crate::package::new_tests;
use crate::store::ProblemRow;

const MAX_GENERATED: usize = 1000;
/// How many times the tests still missing are generated again when some came out the same.
const GENERATION_ROUNDS: usize = 10;

impl Service {
    pub async fn tests(&self, caller: &Caller, slug: &str) -> Result<Vec<api::Test>> {
        Ok(self.readable(caller, slug).await?.tests.iter().map(Into::into).collect())
    }

    pub async fn test_file(
        &self,
        caller: &Caller,
        slug: &str,
        name: &str,
        part: TestPart,
    ) -> Result<File> {
        let spec = self.readable(caller, slug).await?;
        let test = &spec.tests[spec.find_test(name)?];
        self.download(match part {
            TestPart::Input => test.input,
            TestPart::Answer => test.answer,
        })
        .await
    }

    /// The start of a test's input and of its answer.
    pub async fn test_preview(
        &self,
        caller: &Caller,
        slug: &str,
        name: &str,
    ) -> Result<api::Sample> {
        let spec = self.readable(caller, slug).await?;
        let test = spec.tests[spec.find_test(name)?].clone();
        self.with_cache(move |cache| preview(&test, cache)).await
    }

    /// A problem's latest revision, with only the tests whose content `caller` may read.
    pub(super) async fn readable(&self, caller: &Caller, slug: &str) -> Result<Arc<Spec>> {
        let (problem, spec) = self.open_problem(caller, slug).await?;
        if self.sight(caller, &problem).await? >= Sight::Revealed {
            return Ok(spec);
        }
        let tests = spec.tests.iter().filter(|test| test.is_sample()).cloned().collect();
        Ok(Arc::new(Spec { tests, visualizer: spec.visualizer.clone(), ..Spec::default() }))
    }

    /// Adds all of the tests or none, and returns those that are new.
    pub async fn add_tests(
        &self,
        by: &Instructor,
        slug: &str,
        request: api::AddTests,
        report: &Reporter,
    ) -> Result<Vec<api::Test>> {
        let _editing = self.edit(slug).await;
        let (problem, spec) = self.current(slug).await?;
        let uploads = request.inputs.iter().flat_map(api::Source::uploads).chain(&request.answer);
        self.check_sent(uploads.cloned().collect()).await?;
        let placing = Placing {
            name: request.name.clone(),
            sample: request.sample,
            replace: request.replace,
        };
        let read =
            self.with_notes(report, move |cache, notes| new_tests::read(&request, cache, notes));
        self.add_drafts(by, &problem, &spec, read.await?, placing, report).await
    }

    pub async fn generate_tests(
        &self,
        by: &Instructor,
        slug: &str,
        request: api::GenerateTests,
        report: &Reporter,
    ) -> Result<Vec<api::Test>> {
        if !(1..=MAX_GENERATED).contains(&request.count) {
            refuse!("--count is from 1 to {MAX_GENERATED}, not {}", request.count);
        }
        let _editing = self.edit(slug).await;
        let (problem, spec) = self.current(slug).await?;
        if spec.generators.is_empty() {
            refuse!(
                "{slug} has no generator; name one in its problem.toml, or use `judge test add`"
            );
        }
        let seed = request.seed.map_or_else(getrandom::u64, Ok)?;
        // A seed that is given again must come to the same inputs, and so add nothing.
        let existing = spec.tests.iter().filter(|_| request.seed.is_none());
        let mut seen: HashSet<_> = existing.map(|test| test.input).collect();
        let programs = spec.generators.iter().map(|generator| generator.program.clone());
        let built = self.build_all(programs.collect(), report).await?;
        let taken: HashSet<_> = spec.tests.iter().map(|test| &test.name).collect();
        let folder = spec.folder_for_new_tests();
        let mut names = (1..)
            .map(|n| format!("{folder}/generated-{n:03}"))
            .filter(|name| !taken.contains(name));
        let (mut drafts, mut draws) = (Vec::new(), 0..);
        for _ in 0..GENERATION_ROUNDS {
            let calls = draws.by_ref().take(request.count - drafts.len()).map(|draw: usize| {
                let which = draw % built.len();
                let seed = Generator::seed_for("test", seed, draw);
                // Half are as large as can be, and the rest of any size.
                let size = (1 + seed % (2 * u64::from(Generator::MAX_SIZE))) as u32;
                (built[which].clone(), spec.generators[which].args_for(seed, size))
            });
            let inputs = self.for_each(
                "generating",
                calls.collect(),
                report,
                |grader, (generator, args)| {
                    Ok((
                        grader.generate(generator, args)?,
                        format!("{} {}", generator.name, args.join(" ")),
                    ))
                },
            );
            let fresh = inputs.await?.into_iter().filter(|(input, _)| seen.insert(*input));
            let named = fresh.zip(names.by_ref());
            drafts.extend(named.map(|((input, label), name)| Draft::new(name, label, input, None)));
        }
        if drafts.len() < request.count {
            report.note(format!(
                "the generators gave only {}",
                text::count(drafts.len(), "new input")
            ));
        }
        report.note(format!("seed {seed}; keep it secret, since it makes these tests again"));
        self.add_drafts(by, &problem, &spec, drafts, Placing::default(), report).await
    }

    /// Adds inputs that a search found, each with the folder that it belongs in, as hidden tests.
    pub(super) async fn add_found(
        &self,
        by: &Instructor,
        slug: &str,
        found: Vec<(String, Vec<u8>)>,
        report: &Reporter,
    ) -> Result<Vec<api::Test>> {
        let _editing = self.edit(slug).await;
        let (problem, spec) = self.current(slug).await?;
        let mut taken: HashSet<_> = spec.tests.iter().map(|test| test.name.clone()).collect();
        let mut drafts = Vec::new();
        for (folder, input) in found {
            let input = self.with_cache(move |cache| cache.store(&*input, input.len() as u64));
            let mut names = (1..).map(|n| format!("{folder}/stress-{n:03}"));
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            drafts.push(Draft::new(name, "the counterexample".into(), input.await?, None));
        }
        self.add_drafts(by, &problem, &spec, drafts, Placing::default(), report).await
    }

    pub async fn remove_tests(
        &self,
        by: &Instructor,
        slug: &str,
        names: &[String],
    ) -> Result<Vec<api::Test>> {
        let _editing = self.edit(slug).await;
        let (problem, old) = self.current(slug).await?;
        let doomed = names.iter().map(|name| Ok(&old.tests[old.find_test(name)?].name));
        let doomed: HashSet<_> = doomed.collect::<Result<_>>()?;
        if doomed.is_empty() {
            refuse!("name at least one test; `judge test list {slug}` shows them");
        }
        let mut spec = Spec::clone(&old);
        for &name in &doomed {
            spec.edits.replaced.remove(name);
            if !spec.edits.added.remove(name) {
                spec.edits.removed.insert(name.clone());
            }
        }
        let removed = spec.tests.extract_if(.., |test| doomed.contains(&test.name));
        let removed = removed.map(|test| (&test).into()).collect();
        check_scoring(&old, &spec)?;
        let deed = by.did("test remove", slug, text::some_of(names));
        self.store
            .save_problem(&self.cache, slug, Some(&spec), problem.availability, &deed)
            .await?;
        Ok(removed)
    }

    async fn add_drafts(
        &self,
        by: &Instructor,
        problem: &ProblemRow,
        old: &Spec,
        drafts: Vec<Draft>,
        placing: Placing,
        report: &Reporter,
    ) -> Result<Vec<api::Test>> {
        check_test_count(drafts.len())?;
        let scrutiny = Scrutiny { overrule: placing.replace, ..Scrutiny::FULL };
        let mut drafts = placing.place(drafts, old, report)?;
        keep_given_answers(&mut drafts, old);
        let tests = self.settle(old, drafts, scrutiny, report).await?;
        let action = if placing.replace { "test add --replace" } else { "test add" };
        let deed =
            by.did(action, &problem.slug, text::some_of(tests.iter().map(|test| &test.name)));
        let views = tests.iter().map(Into::into).collect();
        let mut spec = old.clone();
        let known: HashMap<_, _> = old.tests.iter().map(|test| (&test.name, test)).collect();
        for test in tests.into_iter().filter(|test| known.get(&test.name) != Some(&test)) {
            let Edits { added, replaced, removed, .. } = &mut spec.edits;
            let is_known = known.contains_key(&test.name);
            let is_packaged = removed.remove(&test.name) || is_known && !added.contains(&test.name);
            if is_packaged { replaced } else { added }.insert(test.name.clone());
            spec.put_test(test);
        }
        check_test_count(spec.tests.len())?;
        check_scoring(old, &spec)?;
        if spec != *old {
            self.store
                .save_problem(&self.cache, &problem.slug, Some(&spec), problem.availability, &deed)
                .await?;
        }
        Ok(views)
    }
}

/// An answer given by hand stands until its input changes or another is given, and a test that is
/// replaced keeps its options.
fn keep_given_answers(drafts: &mut [Draft], spec: &Spec) {
    let given = spec.tests.iter().filter(|test| test.answer_source == AnswerSource::Given);
    let given: HashMap<_, _> = given.map(|test| (test.input, test.answer)).collect();
    let options: HashMap<_, _> =
        spec.tests.iter().filter_map(|test| Some((&test.name, test.options.as_ref()?))).collect();
    for draft in drafts {
        draft.options = options.get(&draft.name).map(|&options| options.clone());
        draft.answer = draft.answer.or(given.get(&draft.input).copied());
    }
}

/// What the caller said about where new tests go.
#[derive(Default)]
struct Placing {
    name: Option<String>,
    sample: bool,
    replace: bool,
}

impl Placing {
    /// Gives each draft the name it will be stored under, and leaves out duplicates.
    fn place(&self, drafts: Vec<Draft>, spec: &Spec, report: &Reporter) -> Result<Vec<Draft>> {
        let stored =
            spec.tests.iter().map(|test| (test.input, (test.name.clone(), Some(test.answer))));
        let mut by_input: HashMap<_, _> = stored.collect();
        let mut taken: HashSet<_> = spec.tests.iter().map(|test| test.name.clone()).collect();
        let (mut placed, mut placed_names) = (Vec::new(), HashSet::new());
        for mut draft in drafts {
            let label = &draft.label;
            let wanted = self.full_name(&draft, spec)?;
            let twin = by_input.get(&draft.input);
            let replaces = match twin {
                _ if !self.replace => None,
                _ if taken.contains(&wanted) => Some(wanted.clone()),
                Some((name, _)) if self.name.is_none() => Some(name.clone()),
                _ => None,
            };
            draft.name = match (replaces.filter(|name| !placed_names.contains(name)), twin) {
                (Some(name), _) if self.sample && !name.starts_with("sample/") => refuse!(
                    Conflict: "{label} is the hidden test {name}; to make it a sample, first take it out with `judge test remove`"
                ),
                (Some(name), _) => name,
                (None, Some((name, answer))) => {
                    let mut note = format!("skipped {label}: a duplicate of {name}");
                    if draft.answer.is_some() && draft.answer != *answer {
                        note += ", whose answer is not this one; --replace corrects it";
                    }
                    report.note(note);
                    continue;
                }
                (None, None) if !taken.contains(&wanted) => wanted,
                (None, None) if self.name.is_some() => refuse!(
                    Conflict: "there is already a test {wanted}; choose another --name, or correct it with --replace"
                ),
                (None, None) => {
                    let name = names::unused(&wanted, |name| taken.contains(name));
                    report.note(format!("{label} is named {name}, since {wanted} is another test"));
                    name
                }
            };
            spec.check_group(&draft.name)?;
            taken.insert(draft.name.clone());
            placed_names.insert(draft.name.clone());
            by_input.insert(draft.input, (draft.name.clone(), draft.answer));
            placed.push(draft);
        }
        Ok(placed)
    }

    fn full_name(&self, draft: &Draft, spec: &Spec) -> Result<String> {
        let name = self.name.as_deref().unwrap_or(&draft.name);
        names::check_test_name(name)?;
        Ok(match name.split_once('/') {
            Some(("sample" | "secret", rest)) if self.sample => format!("sample/{rest}"),
            Some(("sample" | "secret", _)) => name.into(),
            _ if self.sample => format!("sample/{name}"),
            _ => match spec.find_test(name) {
                Ok(found) if self.replace => spec.tests[found].name.clone(),
                _ => format!("secret/{name}"),
            },
        })
    }
}
