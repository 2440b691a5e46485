//! Statements, tests and sources that were saved in an encoding other than UTF-8, in any mix.

use encoding_rs::{BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

use crate::harness::{Judge, Outcome, assert_has, has_program, needs};

const C: &str = "#include <stdio.h>\nint main() { puts(\"WORD\"); }";

fn add(judge: &Judge, slug: &str, encoding: &'static Encoding, files: &[(&str, &str)]) -> Outcome {
    for (name, text) in files {
        judge.write(format!("{slug}/{name}"), encoding.encode(text).0);
    }
    judge.run(&format!("problem add {slug} --time-limit 20")).ok()
}

/// Has `template` print the right word from a source in each encoding to an answer in each, and then
/// the wrong word.
fn check_every_mix(file_name: &str, template: &str, words: &[(&'static Encoding, &str, &str)]) {
    let judge = Judge::start();
    for (number, &(legacy, right, wrong)) in words.iter().enumerate() {
        for (slug, saved) in [(format!("old{number}"), legacy), (format!("new{number}"), UTF_8)] {
            add(&judge, &slug, saved, &[("1.in", "1\n"), ("1.ans", right)]);
            for (encoding, word) in [(legacy, right), (UTF_8, right), (legacy, wrong)] {
                let source = template.replace("WORD", word);
                let sent = judge.submit(&slug, judge.write(file_name, encoding.encode(&source).0));
                assert_eq!(
                    sent["verdict"],
                    if word == right { "AC" } else { "WA" },
                    "{word}: {sent}"
                );
                let names_encoding = sent["message"].as_str().unwrap().contains("was read as");
                assert_eq!(names_encoding, encoding != UTF_8, "{sent}");
            }
        }
    }
}

#[test]
fn an_answer_and_a_source_may_each_be_in_any_usual_encoding() {
    let words = [
        (GBK, "你好", "再见"),
        (BIG5, "計算成功", "計算失敗"),
        (SHIFT_JIS, "こたえを表示", "こたえを削除"),
        (EUC_KR, "안녕", "감사"),
        (WINDOWS_1251, "Да", "Нет"),
        (WINDOWS_1252, "café", "cafè"),
    ];
    check_every_mix("a.c", C, &words);
    if needs("python3", has_program("python3")) {
        check_every_mix("a.py", "print('WORD')", &words);
    }
}

#[test]
fn every_language_prints_to_an_answer_in_gbk() {
    for (tool, file_name, template) in [
        ("node", "a.js", "console.log('WORD')"),
        ("rustc", "a.rs", "fn main() { println!(\"WORD\") }"),
        ("go", "a.go", "package main\nimport \"fmt\"\nfunc main() { fmt.Println(\"WORD\") }"),
        (
            "javac",
            "a.java",
            "class A { public static void main(String[] a) { System.out.println(\"WORD\"); } }",
        ),
    ] {
        if needs(tool, has_program(tool)) {
            check_every_mix(file_name, template, &[(GBK, "你好", "再见")]);
        }
    }
}

#[test]
fn an_import_names_the_encoding_and_a_program_still_gets_the_inputs_bytes() {
    let judge = Judge::start();
    let statement = "输出问候语,以及名字的字节数。";
    let files =
        [("problem.md", statement), ("sample1.in", "张三\n"), ("sample1.ans", "你好,张三 4\n")];
    add(&judge, "greet", GBK, &files).notes(&["statement (en, md) as GBK", "probably GBK"]);
    judge.run("problem show greet").prints(&[statement, "你好,张三"]);
    judge.write("2.in", GBK.encode("李四\n").0);
    judge.write("2.ans", GBK.encode("你好,李四 4\n").0);
    judge.run("test add greet 2.in 2.ans").ok().notes(&["probably GBK"]);
    let source = "#include <stdio.h>\n#include <string.h>\n// 读入名字并输出问候语
        int main() { char name[9]; scanf(\"%s\", name); printf(\"你好,%s %zu\", name, strlen(name)); }";
    for (encoding, words) in [(GBK, &["read as GBK"][..]), (UTF_8, &[])] {
        let sent = judge.submit("greet", judge.write("a.c", encoding.encode(source).0));
        assert_eq!(sent["verdict"], "AC", "{sent}");
        assert_has(sent["message"].as_str().unwrap(), words);
    }
}
