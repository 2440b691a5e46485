//! Reads a pass-fail ICPC problem package in the 2025-09 format.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Package, read_text, under};
use crate::grading::Cache;
use crate::model::{
    Draft, Example, Generator, IoFiles, Limits, Program, Protocol, Refusal, Spec, Statement, Tool,
    Tree, limits, names, refuse,
};

pub const MANIFEST: &str = "problem.yaml";

#[derive(Deserialize)]
struct Manifest {
    name: BTreeMap<String, String>,
    limits: ManifestLimits,
}

#[derive(Deserialize)]
struct ManifestLimits {
    time_limit: f64,
    memory: i64,
}

/// `problem.toml`: what the package format cannot say.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Extras {
    reference: Option<String>,
    files: Option<IoFiles>,
    generators: Vec<GeneratorCall>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GeneratorCall {
    source: String,
    args: Vec<String>,
}

pub fn read(tree: &Tree, cache: &Cache) -> Result<Package> {
    let manifest: Manifest = serde_saphyr::from_str(&read_text(cache, tree[MANIFEST].blob)?)
        .map_err(Refusal::invalid)
        .context(MANIFEST)?;
    let extras: Extras = match tree.get("problem.toml") {
        Some(file) => toml::from_str(&read_text(cache, file.blob)?).map_err(Refusal::invalid)?,
        None => Extras::default(),
    };
    let program = |path: &str| match tree.get(path) {
        Some(file) => anyhow::Ok(Program::single(path, "rust", file.blob)),
        None => refuse!("{path} is not in the package"),
    };
    let statements = under(tree, "statement").filter_map(|(path, file)| {
        let (language, format) = path.strip_prefix("problem.")?.split_once('.')?;
        Some(Statement { language: language.into(), format: format.into(), blob: file.blob })
    });
    let examples = under(tree, "submissions").filter_map(|(path, _)| {
        let folder = path.split_once('/')?.0.into();
        Some(program(&format!("submissions/{path}")).map(|program| Example {
            program,
            folder,
            expected: Default::default(),
        }))
    });
    let generator =
        |call: GeneratorCall| Ok(Generator { program: program(&call.source)?, args: call.args });
    let spec = Spec {
        name: manifest.name.get("en").cloned().unwrap_or_default(),
        statements: statements.collect(),
        limits: Limits {
            time_ms: limits::time_ms(manifest.limits.time_limit)?,
            memory_mib: limits::memory_mib(manifest.limits.memory)?,
            output_mib: None,
        },
        io_files: extras.files,
        tests: Vec::new(),
        validators: under(tree, "input_validators")
            .map(|(path, _)| {
                Ok(Tool {
                    program: program(&format!("input_validators/{path}"))?,
                    protocol: Protocol::Icpc,
                })
            })
            .collect::<Result<_>>()?,
        reference: extras.reference.as_deref().map(program).transpose()?,
        examples: examples.collect::<Result<_>>()?,
        generators: extras.generators.into_iter().map(generator).collect::<Result<_>>()?,
        ..Spec::default()
    };
    let drafts = under(tree, "data").filter_map(|(path, file)| {
        let (name, "in") = names::split_extension(path) else { return None };
        let answer = tree.get(&format!("data/{name}.ans")).map(|answer| answer.blob);
        Some(Draft::new(name.into(), format!("data/{path}"), file.blob, answer))
    });
    Ok(Package { spec, drafts: drafts.collect(), inference: None, names_reference: true })
}
