//! The integration tests. They drive the real binary, with the real sandbox and real SQLite.

mod accounts;
mod adding_tests;
mod api;
mod backup;
mod bundled;
mod containment;
mod crashes;
mod daemon;
mod damage;
mod executables;
mod figures;
mod grade;
mod grades;
mod harness;
mod history;
mod hosts;
mod languages;
<<<<<<< HEAD
mod packages;
=======
mod operating;
>>>>>>> b9b5f8b (Survive crashes, full disks, damage and slow clients)
mod problems;
mod queue;
mod rejudge;
mod routes;
mod settings;
mod slow_clients;
mod solvers;
mod stress;
mod survival;
mod verdicts;
