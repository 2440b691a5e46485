//! Decides whether an output is right.

pub mod capture;
pub mod check;
pub mod compare;
pub mod evidence;
pub mod known_output;
pub mod testlib;
