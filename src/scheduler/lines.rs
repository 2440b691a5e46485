//! The waiting tasks of one class. Each owner has a line, and the lines take turns.

use std::collections::VecDeque;

use super::task::TaskId;

/// The line whose turn is next comes first. No line is empty.
#[derive(Default)]
pub struct Lines(VecDeque<Line>);

pub struct Line {
    pub owner: i64,
    pub tasks: VecDeque<TaskId>,
}

impl Lines {
    pub fn iter(&self) -> impl Iterator<Item = &Line> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tasks of `owner`, to add one to. An owner who had none joins at the back.
    pub fn join(&mut self, owner: i64) -> &mut VecDeque<TaskId> {
        let place = self.place_of(owner).unwrap_or_else(|| {
            self.0.push_back(Line { owner, tasks: VecDeque::new() });
            self.0.len() - 1
        });
        &mut self.0[place].tasks
    }

    pub fn remove(&mut self, owner: i64, task: TaskId) {
        let Some(place) = self.place_of(owner) else { return };
        let tasks = &mut self.0[place].tasks;
        if let Some(index) = tasks.iter().position(|&other| other == task) {
            tasks.remove(index);
        }
        if tasks.is_empty() {
            self.0.remove(place);
        }
    }

    pub fn send_to_back(&mut self, owner: i64) {
        let line = self.place_of(owner).and_then(|place| self.0.remove(place));
        self.0.extend(line);
    }

    /// A task's place, from 1, if no more arrive.
    pub fn position(&self, owner: i64, task: TaskId) -> Option<usize> {
        let own = self.place_of(owner)?;
        let rounds = self.0[own].tasks.iter().position(|&other| other == task)?;
        let ahead =
            |(place, line): (usize, &Line)| line.tasks.len().min(rounds + usize::from(place < own));
        Some(self.iter().enumerate().map(ahead).sum::<usize>() + 1)
    }

    /// All tasks in the order of their turns, if no more arrive.
    pub fn in_order(&self) -> Vec<TaskId> {
        let mut tasks = Vec::from_iter(self.iter().flat_map(|line| line.tasks.iter().enumerate()));
        tasks.sort_by_key(|&(round, _)| round);
        tasks.into_iter().map(|(_, &task)| task).collect()
    }

    fn place_of(&self, owner: i64) -> Option<usize> {
        self.iter().position(|line| line.owner == owner)
    }
}
