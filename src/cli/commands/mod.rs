//! A file for each command.

pub mod adjustments;
pub mod audit;
pub mod backup;
pub mod doctor;
pub mod export;
pub mod grade;
pub mod gradebook;
pub mod history;
pub mod log;
pub mod login;
pub mod manual;
pub mod open;
pub mod problem;
pub mod rejudge;
pub mod revisions;
pub mod serve;
pub mod show;
pub mod status;
pub mod stress;
pub mod submit;
pub mod test;
pub mod user;
pub mod verify;
pub mod worker;
