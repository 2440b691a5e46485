//! What a long-running command needs: its flags, its logs and a way to notify systemd.

use std::io::{self, IsTerminal};

use sd_notify::NotifyState;
use tracing::level_filters::LevelFilter;
use tracing::warn;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::{LogFormat, Raw};

/// What a daemon and a worker both take.
#[derive(clap::Args)]
pub struct Grading {
    /// The broker between a daemon and workers on other machines, as nats://HOST or tls://HOST
    #[arg(long, env = "JUDGE_NATS", hide_env_values = true, value_name = "URL")]
    nats: Option<String>,
    /// How many programs run at once on this machine [default: the number of cores]
    #[arg(long, env = "JUDGE_WORKERS", value_name = "N")]
    workers: Option<usize>,
    /// off, error, warn, info, debug or trace [default: info]
    #[arg(long, env = "JUDGE_LOG_LEVEL", value_name = "LEVEL")]
    log_level: Option<String>,
    /// How the log is written [default: text]
    #[arg(long, env = "JUDGE_LOG_FORMAT", value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

impl Grading {
    pub fn into_flags(self, others: Raw) -> Raw {
        let Self { nats, workers, log_level, log_format } = self;
        Raw { nats, workers, log_level, log_format, ..others }
    }
}

pub fn start_logs(level: LevelFilter, format: LogFormat) {
    let logs = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let logs = match format {
        LogFormat::Text => logs.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => logs.json().flatten_event(true).with_span_list(false).boxed(),
    };
    // The broker's client would tell of every try at reconnecting.
    let wanted = Targets::new().with_default(level).with_target("async_nats", LevelFilter::OFF);
    tracing_subscriber::registry().with(logs).with(wanted).init();
}

/// Does nothing unless systemd started this process.
pub fn tell_systemd(state: NotifyState) {
    if let Err(error) = sd_notify::notify(&[state]) {
        warn!("could not reach systemd at NOTIFY_SOCKET: {error}");
    }
}
