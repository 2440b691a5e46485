//! Tries out what this host offers, with no daemon.

use anyhow::{Context, Result};

use crate::model::api::{Diagnosis, Layer};
use crate::sandbox::{Finding, Host};

pub fn diagnose() -> Result<Diagnosis> {
    let home = tempfile::tempdir().context("making a temporary folder")?;
    let host = Host::probe(&home.path().join("scratch"), &[home.path().into()]);
    let findings = match &host {
        Ok(host) => host.findings(),
        Err(refused) => &refused.findings,
    };
    let layers = findings.iter().cloned().map(|Finding { layer, holds, detail, fix }| Layer {
        name: layer.into(),
        holds,
        detail,
        fix,
    });
    Ok(Diagnosis { ok: host.is_ok(), layers: layers.collect(), languages: Vec::new() })
}
