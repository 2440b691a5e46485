//! Flags, then the environment, then `judge.toml`, then the defaults.

use std::process::Command;

use serde_json::json;

use crate::harness::programs::sum;
use crate::harness::{Judge, Outcome, assert_fields};

/// `judge` with no data folder named in its environment.
fn plain(judge: &Judge, line: &str) -> Command {
    let mut command = judge.command(line.split(' '));
    command.env_remove("JUDGE_DATA_DIR");
    command
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let mut judge = Judge::with_config("workers = 3");
    assert_eq!(judge.json("status")["workers"], 3);
    for (flags, workers) in [("", 4), (" --workers 5", 5)] {
        judge.stop();
        let mut serve = plain(&judge, &format!("serve --listen 127.0.0.1:0{flags}"));
        serve.env("JUDGE_WORKERS", "4");
        judge.serve_with(serve);
        assert_eq!(judge.json("status")["workers"], workers);
    }
}

#[test]
fn the_nearest_file_is_read_and_its_paths_start_from_its_own_folder() {
    let judge = Judge::unstarted();
    let assert_looks_in = |command: &mut Command, folder: &str| {
        Outcome::of(command).exits(3).notes(&[&format!("{folder}/judge.sock")]);
    };
    judge.write(".config/judge/judge.toml", "data_dir = 'own'");
    assert_looks_in(&mut plain(&judge, "status"), ".config/judge/own");
    judge.write("xdg/judge/judge.toml", "data_dir = 'moved'");
    assert_looks_in(plain(&judge, "status").env("XDG_CONFIG_HOME", judge.path("xdg")), "moved");
    judge.write("judge.toml", "data_dir = '~/here'");
    assert_looks_in(&mut plain(&judge, "status"), judge.path("here").to_str().unwrap());
    judge.write("course/named.toml", "data_dir = 'named'");
    assert_looks_in(
        plain(&judge, "status").env("JUDGE_CONFIG", "course/named.toml"),
        "course/named",
    );
    assert_looks_in(
        &mut plain(&judge, "status --config course/named.toml --data-dir flag"),
        "flag",
    );
}

/// The other defaults are compared with the sample file in `config.rs`.
#[test]
fn the_sample_file_names_the_true_default_data_folder() {
    let mut judge = Judge::unstarted();
    let sample = include_str!("../../judge.toml");
    judge.write("judge.toml", sample);
    judge.serve_with(plain(&judge, "serve --listen 127.0.0.1:0"));
    judge.write("judge.toml", sample.replace("#data_dir", "data_dir"));
    let status = Outcome::of(&mut plain(&judge, "status --json")).ok().json();
    assert_eq!(status["workers"], std::thread::available_parallelism().unwrap().get());
}

#[test]
fn a_client_can_be_pointed_at_a_socket() {
    let (judge, elsewhere) = (Judge::with_sum(), Judge::unstarted());
    let mut list = elsewhere.command(["problem", "list"]);
    Outcome::of(list.env("JUDGE_SERVER", judge.socket())).ok().prints(&["sum"]);
    Outcome::of(judge.command(["status"]).env("JUDGE_SERVER", "")).ok();
    let url = judge.url();
    elsewhere.run_args(["status", "--server", url.trim_start_matches("http://")]).refused(&[&url]);
}

#[test]
fn a_mistake_in_the_file_is_named_and_nothing_starts() {
    let judge = Judge::unstarted();
    for (settings, words) in [
        ("\nwrokers = 2", &["judge.toml", "line 2", "wrokers", "workers"][..]),
        ("workers = 'two'", &["judge.toml", "line 1"]),
        ("workers = 257", &["workers", "at most 256"]),
        ("nats = 'http://a'", &["nats://"]),
        ("log_level = 'loud'", &["loud", "debug"]),
        ("cache_mib = 0", &["cache_mib"]),
        ("[serve", &["judge.toml", "line 1"]),
    ] {
        judge.write("judge.toml", settings);
        judge.run("serve --listen 127.0.0.1:0").refused(words);
    }
    judge.run("serve --config absent.toml").refused(&["absent.toml"]);
    assert!(!judge.data_dir().exists());
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let (judge, settings) = (Judge::unstarted(), "\u{feff}# 设置\r\nsocket = '蛇.sock'\r\n");
    let utf16: Vec<_> = settings.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [settings.as_bytes(), &utf16] {
        judge.write("judge.toml", bytes);
        judge.run("status").exits(3).notes(&["蛇.sock"]);
    }
}

#[test]
fn the_log_level_silences_the_log() {
    let judge = Judge::with_config("log_level = 'error'");
    judge.submit("snake", sum());
    assert_eq!(judge.log(), "");
}

#[test]
fn a_small_cache_stays_small_and_loses_nothing() {
    let judge = Judge::with_config("cache_mib = 1");
    judge.copy("right", sum());
    judge.add_sum("--reference right");
    for b in 0..12 {
        judge.pipe(format!("7 {b}{}\n", " ".repeat(500_000)), "test add sum -").ok();
    }
    let files = std::fs::read_dir(judge.data_dir().join("cache/files")).unwrap();
    let used: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
    assert!(used < 2 << 20, "{used}");
    assert_fields(&judge.submit("sum", sum()), json!({"message": "passed 15 tests"}));
}
