//! Importing class lists, and putting right what went wrong with one.

use std::fs::File;

use serde_json::json;

use crate::harness::programs::sum;
use crate::harness::{Browser, Judge, Outcome, assert_fields, column, sql};

fn user(judge: &Judge, name: &str) -> serde_json::Value {
    let users = judge.json("user list");
    users.as_array().unwrap().iter().find(|user| user["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn an_import_says_how_it_read_the_list_and_whom_it_changes() {
    let judge = Judge::start();
    judge.write("gbk.csv", encoding_rs::GBK.encode("学号,姓名,成绩\n20270111,张三,90\n").0);
    let log = judge.json("log");
    judge
        .run("user import gbk.csv --dry-run")
        .ok()
        .notes(&["as GBK", "`学号` as id", "ignored `成绩`", "1 new", "dry run"])
        .prints(&["20270111", "张三", "new"]);
    assert_eq!((user(&judge, "20270111"), judge.json("log")), (json!(null), log));
    judge.run("user import gbk.csv --encoding utf-8").refused(&["--encoding"]);
    judge.run("user import gbk.csv --encoding gb2312").ok().prints(&["20270111,张三"]);

    judge.write("bare.csv", "Pw-one1,jsmith,John Smith\n");
    let refused = judge.run("user import bare.csv").refused(&["--columns"]);
    assert!(!refused.stderr.contains("Pw-one1"));
    judge.run("user import bare.csv --columns -,username,name").ok().notes(&["ignored column 1"]);
    judge.write("later.csv", "jsmith,Jane Smith\n");
    let preview = &judge.json("user import later.csv --dry-run")[0];
    assert_fields(preview, json!({"change": "updated", "full_name": "Jane Smith"}));
    assert_eq!(preview["previous"]["full_name"], "John Smith");
    let change = "jsmith: name from John Smith to Jane Smith";
    judge.run("user import later.csv").ok().notes(&[change]);
    assert!(judge.json("log")[0]["detail"].as_str().unwrap().contains(change));
}

#[test]
fn lost_tokens_are_replaced_for_all_who_have_never_signed_in() {
    let judge = Judge::start();
    let ada = judge.add_user("ada", "student");
    ada.run("status").ok();
    let unused = judge.add_user("bo", "student");
    judge.add_user("monitor", "metrics");
    judge.write("class.txt", "cy\ndi\n");
    let mut import = judge.command(["user", "import", "class.txt"]);
    Outcome::of(import.stdout(File::options().write(true).open("/dev/full").unwrap()))
        .exits(3)
        .notes(&["could not be written", "judge user token --unused"]);
    judge.run("user set di --enabled false").ok();

    assert_eq!(column(&judge.json("user token --unused --dry-run"), "token"), ["null", "null"]);
    judge.run("user token --unused").ok().prints(&["bo,,,,judge_", "cy,,,,judge_"]);
    ada.run("status").ok();
    unused.run("status").refused(&["replaced"]);
    let token = &column(&judge.json("user token --unused"), "token")[0];
    assert_eq!(judge.tcp("GET /", &[&format!("Authorization: Bearer {token}")], "").status, 200);
    assert_eq!(column(&judge.json("user token --unused"), "name"), ["cy"]);
}

#[test]
fn an_upgrade_knows_who_has_signed_in_by_what_they_left() {
    let mut judge = Judge::with_sum();
    judge.copy("right", sum());
    judge.add_user("submitter", "student").run("submit sum right").ok();
    judge.add_user("browser", "student").run("open --json").ok();
    judge.add_user("editor", "instructor").run("user add absent").ok();
    judge.run("submit sum right --as absent").ok();
    judge.stop();
    let migration = include_str!("../../../migrations/0004_accounts.sql");
    sql(&judge.database(), &format!("ALTER TABLE users DROP COLUMN has_signed_in; {migration}"));
    judge.serve();
    assert_eq!(column(&judge.json("user token --unused"), "name"), ["absent"]);
}

#[test]
fn only_a_user_with_no_work_can_be_removed() {
    let judge = Judge::start();
    judge.add_sum("--due 1d");
    judge.copy("right", sum());
    let [ada, bo, _] = ["ada", "bo", "cy"].map(|name| judge.add_user(name, "student"));
    ada.run("submit sum right").ok();
    bo.run("open --json").ok();
    judge.run("extend sum bo --due 2d").ok();
    judge.run("override sum cy --score 5 --reason oral").ok();
    judge.run("user remove ada").refused(&["1 submission", "disable"]);
    judge.run("user remove cy").refused(&["1 overridden score"]);
    let owner = judge.json("status")["user"].as_str().unwrap().to_owned();
    judge.add_user("prof", "instructor").run("user remove prof").refused(&["yourself"]);
    judge.run(&format!("user remove {owner}")).refused(&["the daemon runs as"]);

    judge.run("user remove bo --dry-run").ok().prints(&["Would remove bo"]);
    bo.run("status").ok();
    judge.run("user remove BO").ok().prints(&["Removed bo"]);
    bo.run("status").refused(&["token"]);
    assert_fields(&judge.json("log")[0], json!({"action": "user remove", "subject": "bo"}));
    judge.run("user remove bo").refused(&["no user"]);
}

#[test]
fn a_student_with_the_daemons_login_name_stays_a_student() {
    let mut judge = Judge::start();
    let login = judge.json("status")["user"].as_str().unwrap().to_owned();
    let token = judge.add_user("ada", "student").token;
    judge.stop();
    // As if the data folder had been made under another login.
    let renames = format!(
        "UPDATE users SET name = 'former' WHERE name = '{login}';
         UPDATE users SET name = upper('{login}') WHERE name = 'ada'"
    );
    sql(&judge.database(), &renames);
    judge.serve();
    judge.restart();
    let owner = format!("{login}.daemon");
    assert_fields(&judge.json("status"), json!({"user": owner, "role": "instructor"}));
    let status = judge.tcp("GET /api/v1/status", &[&format!("Authorization: Bearer {token}")], "");
    assert_eq!(status.json()["role"], "student");
    assert!(judge.log().contains(&owner));
}

#[test]
fn the_pages_ask_before_they_change_users_and_save_only_what_was_edited() {
    let (judge, Some(browser)) = (Judge::start(), Browser::start()) else { return };
    judge.run("user add jsmith --full-name John").ok();
    browser.go(judge.json("open")["url"].as_str().unwrap()).press("Class");
    browser
        .fill("#import [name=list]", "jsmith,Pw-one1,Jane Smith\nbo,Pw-two2,Bo Wu")
        .press("Preview")
        .sees(&["say what the columns are"])
        .inspect("class-list-refused")
        .fill("#reread [name=columns]", "username,-,name")
        .press("Preview again")
        .sees(&["name from John to Jane Smith", "ignored column 2"])
        .inspect("class-list-update");
    // A change that the preview did not show brings a new preview.
    judge.run("user set jsmith --full-name Jon").ok();
    browser.press("Import").sees(&["name from Jon to Jane Smith"]);
    assert_eq!(user(&judge, "bo"), json!(null));
    browser.press("Import").sees(&["1 new token", "bo: judge_"]);
    browser
        .press("Replace unused tokens")
        .sees(&["Replace 2 unused tokens?"])
        .press("Replace")
        .sees(&["bo: judge_", "jsmith: judge_"])
        .inspect("class-tokens");

    browser.press("bo").inspect("user-details");
    judge.run("user set bo --enabled false --role assistant --student-id 7").ok();
    browser.fill("[name=email]", "bo@example.edu").press("Save").sees(&["Saved"]);
    assert_fields(
        &user(&judge, "bo"),
        json!({"enabled": false, "role": "assistant", "student_id": "7", "email": "bo@example.edu"}),
    );
    browser.press("Remove this user").press("Remove").sees(&["Removed bo"]);
    assert_eq!(user(&judge, "bo"), json!(null));
}
