//! The unit tests inside the bundled problems' programs, which `build.rs` finds.

#![allow(dead_code, reason = "as modules, the programs have no caller for their `main`")]

include!(concat!(env!("OUT_DIR"), "/tested_programs.rs"));
