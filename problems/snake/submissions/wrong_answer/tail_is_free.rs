//! Lets the head enter the cell that the tail is about to leave, as the arcade game does.

use std::collections::{HashMap, HashSet, VecDeque};
use std::io;

type Cell = (usize, usize);

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
}

fn distances(open: &HashSet<Cell>) -> HashMap<Cell, i32> {
    let mut distances = HashMap::new();
    let mut queue = VecDeque::from([((1, 1), 0)]);
    while let Some((cell, distance)) = queue.pop_front() {
        if open.contains(&cell) && !distances.contains_key(&cell) {
            distances.insert(cell, distance);
            queue.extend(neighbours(cell).map(|next| (next, distance + 1)));
        }
    }
    distances
}

fn reaches(distances: &HashMap<Cell, i32>, body: &[Cell], steps: i32) -> bool {
    let staying = &body[..body.len() - 1];
    body[0] == (1, 1)
        || neighbours(body[0]).iter().any(|head| {
            distances.get(head).is_some_and(|&distance| distance < steps)
                && !staying.contains(head)
                && reaches(distances, &[&[*head], staying].concat(), steps - 1)
        })
}

fn fewest_steps(open: &HashSet<Cell>, body: Vec<Cell>) -> Option<i32> {
    let distances = distances(open);
    (0..i32::MAX).find(|&steps| reaches(&distances, &body, steps))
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
