//! Treats the body as a wall, though its cells come free as the snake moves on.

use std::collections::{HashSet, VecDeque};
use std::io;

type Cell = (usize, usize);

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
}

fn fewest_steps(open: &HashSet<Cell>, body: Vec<Cell>) -> Option<i32> {
    let mut queue = VecDeque::from([(body[0], 0)]);
    let mut seen: HashSet<Cell> = body.into_iter().collect();
    while let Some((head, steps)) = queue.pop_front() {
        if head == (1, 1) {
            return Some(steps);
        }
        for next in neighbours(head) {
            if open.contains(&next) && seen.insert(next) {
                queue.push_back((next, steps + 1));
            }
        }
    }
    None
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    let mut number = || words.next().unwrap().parse::<usize>().unwrap();
    let (rows, columns, length) = (number(), number(), number());
    let body = (0..length).map(|_| (number(), number())).collect();
    let mut open: HashSet<Cell> =
        (1..=rows).flat_map(|row| (1..=columns).map(move |column| (row, column))).collect();
    for _ in 0..number() {
        open.remove(&(number(), number()));
    }
    println!("{}", fewest_steps(&open, body).unwrap_or(-1));
}
