//! Draws the grid, the obstacles, the snake and one shortest route of its head, as SVG.

use std::collections::{HashSet, VecDeque};
use std::io;

const CELL: i32 = 28;

/// A row and a column.
type Cell = (i32, i32);

struct Puzzle {
    rows: i32,
    columns: i32,
    /// From head to tail.
    snake: Vec<Cell>,
    obstacles: HashSet<Cell>,
}

impl Puzzle {
    fn parse(input: &str) -> Option<Self> {
        let mut numbers = input.split_ascii_whitespace().map(|word| word.parse().ok());
        let mut number = || numbers.next()?;
        let (rows, columns, length) = (number()?, number()?, number()?);
        let snake = (0..length).map(|_| Some((number()?, number()?))).collect::<Option<_>>()?;
        let obstacles =
            (0..number()?).map(|_| Some((number()?, number()?))).collect::<Option<_>>()?;
        Some(Self { rows, columns, snake, obstacles })
    }

    /// The cells that the head passes, from where it starts to the goal.
    fn route(&self) -> Option<Vec<Cell>> {
        // Each position that was reached, and the index of the one that it was reached from.
        let mut reached = vec![(self.snake.clone(), None)];
        let (mut seen, mut waiting) = (HashSet::from([self.snake.clone()]), VecDeque::from([0]));
        while let Some(index) = waiting.pop_front() {
            let snake = reached[index].0.clone();
            let (row, column) = snake[0];
            if (row, column) == (1, 1) {
                let back = std::iter::successors(Some(index), |&index| reached[index].1);
                let mut route: Vec<_> = back.map(|index| reached[index].0[0]).collect();
                route.reverse();
                return Some(route);
            }
            for head in [(row - 1, column), (row, column - 1), (row + 1, column), (row, column + 1)]
            {
                let is_inside =
                    (1..=self.rows).contains(&head.0) && (1..=self.columns).contains(&head.1);
                if is_inside && !self.obstacles.contains(&head) && !snake.contains(&head) {
                    let moved = [&[head], &snake[..snake.len() - 1]].concat();
                    if seen.insert(moved.clone()) {
                        waiting.push_back(reached.len());
                        reached.push((moved, Some(index)));
                    }
                }
            }
        }
        None
    }

    fn draw(&self) -> String {
        let (width, height) = (self.columns * CELL + 1, self.rows * CELL + 1);
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"
viewBox="0 0 {width} {height}" stroke-linecap="round" stroke-linejoin="round">"#
        );
        for cell in
            (1..=self.rows).flat_map(|row| (1..=self.columns).map(move |column| (row, column)))
        {
            let fill = match cell {
                (1, 1) => "#f2c14e",
                _ if self.obstacles.contains(&cell) => "#4a4f57",
                _ => "#f6f5f0",
            };
            let (x, y) = ((cell.1 - 1) * CELL, (cell.0 - 1) * CELL);
            svg += &format!(
                r##"<rect x="{x}.5" y="{y}.5" width="{CELL}" height="{CELL}" fill="{fill}" stroke="#c9c7bd"/>"##
            );
        }
        svg += &line(&self.snake, r##"stroke="#74cfa9" stroke-width="16""##);
        let (x, y) = centre(self.snake[0]);
        svg += &format!(r##"<circle cx="{x}" cy="{y}" r="11" fill="#1d7a55"/>"##);
        let dashed = r##"stroke="#c2410c" stroke-width="3" stroke-dasharray="3 6""##;
        svg + &line(&self.route().unwrap_or_default(), dashed) + "</svg>"
    }
}

fn centre((row, column): Cell) -> (i32, i32) {
    (column * CELL - CELL / 2, row * CELL - CELL / 2)
}

fn line(cells: &[Cell], stroke: &str) -> String {
    let points = cells.iter().map(|&cell| centre(cell)).map(|(x, y)| format!("{x},{y}"));
    format!(r#"<polyline points="{}" fill="none" {stroke}/>"#, Vec::from_iter(points).join(" "))
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    println!("{}", Puzzle::parse(&input).ok_or(io::ErrorKind::InvalidData)?.draw());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_route_is_a_shortest_one_and_goes_round_the_tail() {
        let route = |input| Puzzle::parse(input).unwrap().route().unwrap();
        assert_eq!(route("2 2 2  1 2 1 1  0"), [(1, 2), (2, 2), (2, 1), (1, 1)]);
        assert_eq!(route("5 6 4  4 1 4 2 3 2 3 1  3  2 3 3 3 3 4").len(), 1 + 9);
    }
}
