//! Users, their roles and how they sign in.

pub mod access;
pub mod class_lists;
pub mod sessions;
pub mod users;
