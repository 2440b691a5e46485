//! Ordinary programs, written as people write them for the large public judges, are accepted.

use crate::harness::{Judge, assert_has, has_program, needs};

/// Submits each of `programs` to `sum`, and fails with all of those that are not accepted.
#[track_caller]
fn all_pass(tool: &str, file_name: &str, programs: &[impl AsRef<str>]) {
    let Some(judge) = judge_for(tool) else { return };
    let mut failures = String::new();
    for program in programs.iter().map(AsRef::as_ref) {
        let sent = judge.submit("sum", judge.write(file_name, program));
        if sent["verdict"] != "AC" {
            failures += &format!(
                "{program}\n=> {} {}\n{}\n\n",
                sent["verdict"], sent["message"], sent["runs"]
            );
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn judge_for(tool: &str) -> Option<Judge> {
    needs(tool, has_program(tool)).then(|| {
        let judge = Judge::start();
        judge.add_sum("--time-limit 20");
        judge
    })
}

#[test]
fn c() {
    let programs = [
        "int main() {\n#ifndef ONLINE_JUDGE\nfreopen(\"input.txt\", \"r\", stdin);\n#endif\n SUM }",
        "inline int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
         int main() { for (volatile int i = 9; fib(i) != 34;); SUM }",
        "extern inline int zero(int n) { return n < 1 ? 0 : zero(n - 1) + zero(n - 2); }
         main() { volatile int n = abs(-9); SUM return zero(n); }",
        "int main() { char line[99], *rest; long a, b;
           for (int i = 0; i < 1; i++) rest = gets(line);
           sscanf(rest, \"%ld %ld\", &a, &b); printf(\"%ld\\n\", a + b); }",
        "#include <math.h>\n#include <string.h>\nint y1, index;
         int getline(char *line, int most) { return 0; } int main() { SUM }",
        "#include <stdlib.h>\nint less(int *a, int *b) { return *a - *b; }
         int main() { int v[] = {2, 1}; qsort(v, 2, sizeof *v, less); SUM system(\"pause\"); }",
        "int deep(int n) { volatile char frame[100]; return n ? deep(n - 1) + frame[0] : 0; }
         int main() { deep(1000000); freopen(\"/dev/stdin\", \"r\", stdin); SUM getchar(); }",
    ];
    let sum = "long a, b; scanf(\"%ld %ld\", &a, &b); printf(\"%ld\\n\", a + b);";
    let whole = |program: &str| format!("#include <stdio.h>\n{}", program.replace("SUM", sum));
    all_pass("cc", "a.c", &programs.map(whole));
}

#[test]
fn cpp() {
    let programs = [
        "#ifndef ONLINE_JUDGE\n#include \"debug.h\"\n#endif\n#include <bits/stdc++.h>
         #define int long long\nmain() { ios::sync_with_stdio(0); register int i; SUM }",
        // In C++17 and later, the right side of an assignment is evaluated first.
        "#include <map>\nint main() { char line[99]; long a, b; gets(line);
           map<int, long> ids; ids[7] = ids.size(); auto [key, id] = *ids.begin();
           sscanf(line, \"%ld %ld\", &a, &b); cout << a + b + id; }",
        "char text[9]; int main() { if (0) cin >> text + 1; if constexpr (true) { SUM } }",
        "int size, data; int main() { [](auto) { SUM }(size + data); }",
        "int next[9], rank[9]; int main() { next[0] = rank[0]; SUM }",
        "constexpr long count() { long n = 0; while (n < 300000) n++; return n; }
         static_assert(count() > 0); int main() { SUM }",
        "#include <sys/resource.h>\n#include <thread>
         int main() { rlimit most{RLIM_INFINITY, RLIM_INFINITY};
           if (setrlimit(RLIMIT_STACK, &most)) return 1; thread([] { SUM }).join(); }",
    ];
    let start = "#include <cstdio>\n#include <iostream>\nusing namespace std;\n";
    let sum = "long a, b; cin >> a >> b; cout << a + b << endl;";
    all_pass(
        "g++",
        "a.cpp",
        &programs.map(|program| start.to_owned() + &program.replace("SUM", sum)),
    );
}

#[test]
fn rust() {
    let programs = [
        "#[cfg(all(ONLINE_JUDGE, online_judge))]
         fn main() { if option_env!(\"ONLINE_JUDGE\").is_some() { sum() } }",
        "static mut V: Vec<i64> = Vec::new();
         fn main() { unsafe { V.push(1) }; if let Some(_) = Some(1) && true { sum() } }",
        "static mut V: Vec<i64> = Vec::new();
         fn main() { let gen = i64::try_from(1u8).unwrap(); unsafe { V.push(gen) }; sum() }",
        "fn call(f: &Fn()) { f() } fn main() { call(&sum) }",
        "fn main() { std::thread::Builder::new().stack_size(1 << 30).spawn(sum).unwrap().join(); }",
    ];
    let sum = "fn sum() { let input = std::fs::read_to_string(\"/dev/stdin\").unwrap();
        println!(\"{}\", input.split_whitespace().map(|n| n.parse::<i64>().unwrap()).sum::<i64>()) }";
    all_pass("rustc", "a.rs", &programs.map(|program| format!("{program}\n{sum}")));
}

#[test]
fn go() {
    let program = "//go:build ignore\n\npackage main
        import (\"bufio\"; . \"fmt\"; \"os\"; \"runtime/debug\")
        func deep(n int) int { if n == 0 { return 0 }; return deep(n - 1) }
        func main() { debug.SetGCPercent(-1); debug.SetMaxStack(1 << 30)
            if os.Getenv(\"ONLINE_JUDGE\") == \"\" { return }
            in, _ := os.Open(\"/dev/stdin\"); out := bufio.NewWriter(os.Stdout); defer out.Flush()
            var a, b int; Fscan(bufio.NewReader(in), &a, &b); Fprintln(out, a + b + deep(1e6)) }";
    all_pass("go", "a.go", &[program]);
}

#[test]
fn java() {
    let programs = [
        "public class Main { static public final synchronized strictfp void main(String... args) {
           if (System.getProperty(\"ONLINE_JUDGE\") != null) { SUM } } }",
        "class Scratch { public static void main(String[] args) {} }
         class Main implements Runnable { public void run() { SUM System.exit(0); }
           public static void main(String args[]) { new Thread(null, new Main(), \"\", 1 << 30).start(); } }",
        "public interface Solution { static void main(String[] args) throws Exception {
           System.setIn(new java.io.FileInputStream(\"/dev/stdin\")); SUM } }",
    ];
    let sum = "java.util.Scanner in = new java.util.Scanner(System.in);
        System.out.println(in.nextLong() + in.nextLong());";
    all_pass("javac", "a.java", &programs.map(|program| program.replace("SUM", sum)));
}

#[test]
fn python() {
    let programs = [
        "import resource\nresource.setrlimit(resource.RLIMIT_STACK, [1 << 28, resource.RLIM_INFINITY])\nSUM",
        "import resource\nresource.setrlimit(resource.RLIMIT_STACK, (-1, -1))\nSUM\nexit()",
        "import os, sys\nif 'ONLINE_JUDGE' not in os.environ: sys.stdin = open('input.txt')\nSUM",
        "import sys, threading\nsys.setrecursionlimit(10**9)\nthreading.stack_size(1 << 29)\n\
         deep = lambda n: n and deep(n - 1)\n\
         threading.Thread(target=lambda: deep(100000) or SUM).start()",
        "str(10**5000)\nSUM",
        "import io, os\ninput = io.BytesIO(os.read(0, os.fstat(0).st_size)).readline\nSUM",
        "import sys\nsys.stdin, sys.stdout = open('/dev/stdin'), open('/dev/stdout', 'w')\nSUM",
    ];
    let sum = "print(sum(map(int, input().split())))";
    all_pass("python3", "a.py", &programs.map(|program| program.replace("SUM", sum)));
}

#[test]
fn javascript() {
    let programs = [
        "const input = require('fs').readFileSync(process.env.ONLINE_JUDGE ? 0 : 'in.txt', 'utf8');
         console.log(Array(300000).fill(' ').join('\\n') + sum(input)); process.exit(0);",
        "const readline = require('readline');
         readline.createInterface({input: process.stdin, output: process.stdout}).on('line', line => {
           for (let i = 0; i < 3000; i++) console.log(' '.repeat(999));
           console.log(sum(line)); process.exit(); });",
        "let input = ''; process.stdin.on('data', chunk => input += chunk).on('end', () => {
           console.log(); require('fs').writeSync(1, ' '.repeat(3e6) + sum(input)); });",
        "var line; while (line = readline()) print(sum(line));",
    ];
    let sum = "function sum(line) { const [a, b] = line.split(' '); return +a + +b; }";
    all_pass("node", "a.js", &programs.map(|program| format!("{program}\n{sum}")));
}

#[test]
fn a_beginners_mistake_is_named_and_a_hidden_test_stays_hidden() {
    let judge = Judge::start();
    judge.write("hidden/1.in", "31337 1\n");
    judge.write("hidden/1.ans", "31338\n");
    judge.run("problem add hidden --time-limit 20").ok();
    let student = judge.add_user("ada", "student");
    let read = "int a = 0, b = 0; scanf(\"%d %d\", &a, &b); printf(\"%d\\n\", a + b);";
    for (start, verdict, word) in [
        ("int main() { printf(\"Enter two numbers: \");", "WA", "prompt"),
        ("int main() { freopen(\"sum.in\", \"r\", stdin);", "WA", "freopen"),
        ("void main() {", "RTE", "void main"),
    ] {
        judge.write("a.c", format!("#include <stdio.h>\n{start} {read} }}"));
        let sent = student.run("submit hidden a.c --json").exits(1).json();
        assert_eq!(sent["verdict"], verdict);
        assert_has(sent["message"].as_str().unwrap(), &["likely cause", word]);
        assert!(!sent["message"].to_string().contains("3133"), "{sent}");
    }
}
