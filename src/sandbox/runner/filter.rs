//! Compiles a table of system calls into a seccomp program.

use std::ffi::c_long;

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

use crate::sandbox::sys::Key;

#[cfg(target_arch = "x86_64")]
const AUDIT_ARCH: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const AUDIT_ARCH: u32 = 0xC000_00B7;

// Offsets into the kernel's `seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGS: u32 = 16;

#[derive(Debug, Clone, Copy)]
pub enum Action {
    Allow,
    Fail(i32),
    /// Do nothing, and return 0.
    Pretend,
    /// Let the runner's supervisor decide.
    Refer,
}

/// Holds if the masked bits of a 32-bit word of the arguments have some value.
#[derive(Debug, Clone, Copy)]
pub struct Test {
    offset: u32,
    mask: u32,
    value: u32,
}

/// Tests the low half of an argument. The kernel ignores the high half of an `int`.
pub fn bits(arg: u32, mask: i32, value: i32) -> Test {
    Test { offset: ARGS + 8 * arg, mask: mask as u32, value: value as u32 }
}

pub fn equals(arg: u32, value: i32) -> Test {
    bits(arg, !0, value)
}

/// Tests a whole argument.
pub fn equals_wide(arg: u32, value: u64) -> [Test; 2] {
    let low = equals(arg, value as i32);
    [low, Test { offset: low.offset + 4, value: (value >> 32) as u32, ..low }]
}

/// What to do about some calls: the action of the first case whose tests all hold.
pub struct Rule {
    calls: Vec<c_long>,
    cases: Vec<(Vec<Test>, Action)>,
}

impl Rule {
    pub fn on(calls: &[c_long]) -> Self {
        Self { calls: calls.to_vec(), cases: Vec::new() }
    }

    pub fn when(mut self, tests: &[Test], action: Action) -> Self {
        self.cases.push((tests.to_vec(), action));
        self
    }

    pub fn when_one_of(self, arg: u32, values: &[i32], action: Action) -> Self {
        values.iter().fold(self, |rule, &value| rule.when(&[equals(arg, value)], action))
    }

    pub fn otherwise(self, action: Action) -> Self {
        self.when(&[], action)
    }
}

/// A call that is in neither list fails with `ENOSYS`, as on an older kernel. That covers x32,
/// whose numbers have a high bit set.
pub fn compile(allowed: &[&[c_long]], rules: &[Rule], key: Key) -> Vec<sock_filter> {
    let unknown = finish(Action::Fail(libc::ENOSYS));
    let mut program = vec![load(ARCH), jump(AUDIT_ARCH, 1, 0), unknown, load(NUMBER)];
    // These come before any look at an argument, so that the kernel can cache the answer.
    for calls in allowed {
        program.extend(select(calls, vec![finish(Action::Allow)]));
    }
    program.extend(case(&equals_wide(5, key.0), Action::Allow));
    // The C library's `clone` cannot pass a sixth argument.
    let is_clone = Test { offset: NUMBER, mask: !0, value: libc::SYS_clone as u32 };
    let [low, high] = equals_wide(4, key.0);
    program.extend(case(&[is_clone, low, high], Action::Allow));

    program.push(load(NUMBER));
    for rule in rules {
        let cases = rule.cases.iter().flat_map(|(tests, action)| case(tests, *action));
        program.extend(select(&rule.calls, cases.chain([unknown]).collect()));
    }
    program.push(unknown);
    program
}

/// Runs `body`, which must not fall through, if the loaded number is one of `calls`.
fn select(calls: &[c_long], body: Vec<sock_filter>) -> Vec<sock_filter> {
    let jumps = calls.iter().enumerate().map(|(index, &call)| match calls.len() - 1 - index {
        0 => jump(call as u32, 0, body.len()),
        later => jump(call as u32, later, 0),
    });
    if calls.is_empty() { Vec::new() } else { jumps.chain(body.iter().copied()).collect() }
}

/// Takes `action` if all tests hold, and otherwise falls through.
fn case(tests: &[Test], action: Action) -> Vec<sock_filter> {
    tests.iter().rev().fold(vec![finish(action)], |rest, test| {
        let mask = (test.mask != !0).then(|| instruction(BPF_ALU | BPF_AND, test.mask));
        let compare = jump(test.value, 0, rest.len());
        [load(test.offset)].into_iter().chain(mask).chain([compare]).chain(rest).collect()
    })
}

fn instruction(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    instruction(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn jump(value: u32, if_equal: usize, if_not: usize) -> sock_filter {
    let short = |skip| u8::try_from(skip).expect("the policy's groups and rules are short");
    sock_filter { jt: short(if_equal), jf: short(if_not), ..instruction(BPF_JMP | BPF_JEQ, value) }
}

fn finish(action: Action) -> sock_filter {
    let value = match action {
        Action::Allow => libc::SECCOMP_RET_ALLOW,
        Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
        Action::Pretend => libc::SECCOMP_RET_ERRNO,
        Action::Refer => libc::SECCOMP_RET_USER_NOTIF,
    };
    instruction(BPF_RET, value)
}
