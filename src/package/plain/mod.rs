//! Reads a plain folder of tests, which follows no format.

pub mod folder;
pub mod pairing;
pub mod several;
