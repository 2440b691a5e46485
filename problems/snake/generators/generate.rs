//! Prints a valid Snake input: `generate FAMILY SEED SIZE`, with SIZE from 1 (tiny) to 100.
//!
//! A family lays out a grid and a snake, and is asked again until the goal can be reached.
//! Scattered obstacles expose few mistakes, so most families force detours and turning round.

use std::collections::{HashSet, VecDeque};
use std::env;
use std::process::ExitCode;

/// A row and a column, counted from 1.
type Cell = (usize, usize);

/// Puts obstacles on an empty grid, and tries to lay a snake of the given length, head first.
type Family = fn(&mut Random, &mut Grid, usize) -> Option<Vec<Cell>>;

const FAMILIES: [(&str, Family); 6] = [
    ("scatter", scatter),
    ("maze", maze),
    ("walls", walls),
    ("corridor", corridor),
    ("burrow", burrow),
    ("coil", coil),
];

const GOAL: Cell = (1, 1);
const MAX_SIDE: usize = 20;
const MAX_LENGTH: usize = 8;

/// The SplitMix64 generator, which is sound for every seed.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }

    fn pick(&mut self, cells: &[Cell]) -> Option<Cell> {
        cells.get(self.below(cells.len().max(1))).copied()
    }
}

/// A value for each cell of the largest grid and of a ring round it.
type Table<T> = [[T; MAX_SIDE + 2]; MAX_SIDE + 2];

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row + 1, column), (row, column + 1), (row - 1, column), (row, column - 1)]
}

struct Grid {
    rows: usize,
    columns: usize,
    open: Table<bool>,
}

impl Grid {
    fn empty(rows: usize, columns: usize) -> Self {
        let mut grid = Grid { rows, columns, open: Table::default() };
        grid.open_where(|_| true);
        grid
    }

    fn cells(&self) -> Vec<Cell> {
        (1..=self.rows).flat_map(|row| (1..=self.columns).map(move |c| (row, c))).collect()
    }

    fn contains(&self, (row, column): Cell) -> bool {
        (1..=self.rows).contains(&row) && (1..=self.columns).contains(&column)
    }

    fn is_open(&self, (row, column): Cell) -> bool {
        self.open[row][column]
    }

    /// Opens or blocks `cell`, if the grid has it.
    fn set(&mut self, cell: Cell, open: bool) {
        if self.contains(cell) {
            self.open[cell.0][cell.1] = open;
        }
    }

    fn open_where(&mut self, mut open: impl FnMut(Cell) -> bool) {
        for cell in self.cells() {
            self.set(cell, open(cell));
        }
    }

    fn exits(&self, cell: Cell) -> Vec<Cell> {
        neighbours(cell).iter().copied().filter(|&next| self.is_open(next)).collect()
    }

    /// Opens a room of two to four cells a side around `cell`; the smallest fit only short snakes.
    fn dig_room(&mut self, random: &mut Random, cell: Cell) {
        let (height, width) = (random.between(2, 4), random.between(2, 4));
        let top = cell.0.saturating_sub(random.below(height));
        let left = cell.1.saturating_sub(random.below(width));
        for index in 0..height * width {
            self.set((top + index / width, left + index % width), true);
        }
    }

    /// The open cells that connect to the goal, nearest first.
    fn by_distance(&self) -> Vec<Cell> {
        let mut unvisited = self.open;
        let mut order = Vec::new();
        let mut queue = VecDeque::from([GOAL]);
        while let Some(cell) = queue.pop_front() {
            if std::mem::take(&mut unvisited[cell.0][cell.1]) {
                order.push(cell);
                queue.extend(neighbours(cell));
            }
        }
        order
    }

    /// Lets a snake crawl out of `tail` at random.
    fn crawl(&self, random: &mut Random, tail: Cell, length: usize) -> Option<Vec<Cell>> {
        let mut body = vec![tail];
        while body.len() < length {
            let mut exits = self.exits(body[0]);
            exits.retain(|cell| !body.contains(cell));
            body.insert(0, random.pick(&exits)?);
        }
        Some(body)
    }

    /// Lays a snake anywhere that connects to the goal, more often far from it than near.
    fn place(&self, random: &mut Random, length: usize) -> Option<Vec<Cell>> {
        let cells = self.by_distance();
        let nearest = random.below(4) * cells.len() / 4;
        let tail = random.pick(&cells[nearest..])?;
        self.crawl(random, tail, length)
    }

    fn can_reach_goal(&self, body: &[Cell]) -> bool {
        let order = self.by_distance();
        let mut rank: Table<usize> = Table::default();
        for (index, &(row, column)) in order.iter().enumerate() {
            rank[row][column] = order.len() - index;
        }
        let mut seen = HashSet::new();
        let mut bodies = vec![body.to_vec()];
        while let Some(body) = bodies.pop() {
            if body[0] == GOAL {
                return true;
            }
            // Trying the cell nearest the goal first leaves most bodies unvisited.
            let mut heads = self.exits(body[0]);
            heads.retain(|head| rank[head.0][head.1] > 0 && !body.contains(head));
            heads.sort_by_key(|head| rank[head.0][head.1]);
            let moved = heads.iter().map(|&head| [&[head], &body[..body.len() - 1]].concat());
            bodies.extend(moved.filter(|body| seen.insert(body.clone())));
        }
        false
    }
}

fn scatter(random: &mut Random, grid: &mut Grid, length: usize) -> Option<Vec<Cell>> {
    let density = random.below(45).saturating_sub(5);
    grid.open_where(|_| !random.chance(density));
    grid.place(random, length)
}

/// Joins the cells of odd row and column into a tree, then knocks through more walls.
fn maze(random: &mut Random, grid: &mut Grid, length: usize) -> Option<Vec<Cell>> {
    grid.open_where(|_| false);
    let mut doors = vec![(GOAL, GOAL)];
    let loops = random.between(5, 40);
    while let Some((door, room)) = doors.pop() {
        if !grid.contains(room) || grid.is_open(room) {
            if random.chance(loops / 2) {
                grid.set(door, true);
            }
            continue;
        }
        grid.set(door, true);
        grid.set(room, true);
        let mut around = neighbours(room);
        random.shuffle(&mut around);
        for &door in around.iter().filter(|&&door| grid.contains(door)) {
            doors.push((door, (2 * door.0 - room.0, 2 * door.1 - room.1)));
        }
    }
    grid.place(random, length)
}

/// Walls along every second row or column, each with a gap or two, often at an end.
fn walls(random: &mut Random, grid: &mut Grid, length: usize) -> Option<Vec<Cell>> {
    // Walls along the longer side make the longer detours.
    let across = (grid.columns >= grid.rows) == random.chance(85);
    let (lines, span) = if across { (grid.rows, grid.columns) } else { (grid.columns, grid.rows) };
    for line in (2..=lines).step_by(2) {
        let mut gaps = vec![random.between(1, span)];
        gaps.extend([1, span, random.between(1, span)].iter().filter(|_| random.chance(35)));
        for along in (1..=span).filter(|along| !gaps.contains(along)) {
            grid.set(if across { (line, along) } else { (along, line) }, false);
        }
    }
    grid.place(random, length)
}

/// A corridor that winds to and fro, with room to turn round only in its further part.
fn corridor(random: &mut Random, grid: &mut Grid, length: usize) -> Option<Vec<Cell>> {
    let across = random.chance(50);
    let span = if across { grid.columns } else { grid.rows };
    grid.open_where(|(row, column)| {
        let (line, along) = if across { (row, column) } else { (column, row) };
        line % 2 == 1 || along == if line % 4 == 2 { span } else { 1 }
    });
    let path = grid.by_distance();
    for _ in 0..random.between(1, 2) {
        let site = random.pick(&path[path.len() * 2 / 3..])?;
        grid.dig_room(random, site);
    }
    let tail = random.below(path.len().div_ceil(2));
    Some(path.get(tail..tail + length)?.iter().rev().copied().collect())
}

/// Tunnels that never touch one another, but for a few rooms and holes.
fn burrow(random: &mut Random, grid: &mut Grid, length: usize) -> Option<Vec<Cell>> {
    grid.open_where(|cell| cell == GOAL);
    let mut faces = neighbours(GOAL).to_vec();
    random.shuffle(&mut faces);
    while let Some(cell) = faces.pop() {
        if grid.contains(cell) && !grid.is_open(cell) && grid.exits(cell).len() == 1 {
            grid.set(cell, true);
            let mut around = neighbours(cell);
            random.shuffle(&mut around);
            faces.extend(around);
        }
    }
    let cells = grid.cells();
    for _ in 0..random.between(1, 4) {
        let site = random.pick(&cells)?;
        if random.chance(40) {
            grid.dig_room(random, site);
        }
        grid.set(site, true);
    }
    grid.place(random, length)
}

/// Curls the snake into a small box at or near the goal, then crowds it with obstacles.
fn coil(random: &mut Random, grid: &mut Grid, length: usize) -> Option<Vec<Cell>> {
    let (top, left) = (random.between(1, 3), random.between(1, 3));
    let (rows, columns) = (top..top + random.between(2, 4), left..left + random.between(2, 4));
    grid.open_where(|(row, column)| rows.contains(&row) && columns.contains(&column));
    let mut inside = grid.cells();
    inside.retain(|&cell| grid.is_open(cell));
    let tail = random.pick(&inside)?;
    let body = grid.crawl(random, tail, length)?;
    let density = random.below(40);
    grid.open_where(|cell| body.contains(&cell) || !random.chance(density));
    Some(body)
}

fn lay_out(family: Family, random: &mut Random, size: usize) -> (Grid, Vec<Cell>) {
    let long = (2 + size.div_ceil(5)).min(MAX_SIDE);
    let short = match random.below(4) {
        0 => long,
        1 => random.between(2, long),
        _ => random.between(long.div_ceil(2), long - 1),
    };
    let (rows, columns) = if random.chance(60) { (short, long) } else { (long, short) };
    let mut length = random.between(2, long + 3).min(MAX_LENGTH);
    loop {
        let mut grid = Grid::empty(rows, columns);
        match family(random, &mut grid, length) {
            // A head at the goal is always valid, so retrying alone would make it too common.
            Some(body) if body[0] == GOAL && random.chance(70) => {}
            Some(body) if grid.can_reach_goal(&body) => return (grid, body),
            // The grid may have no room for a snake this long.
            _ if length > 2 && random.chance(5) => length -= 1,
            _ => {}
        }
    }
}

fn generate(family: Family, seed: u64, size: usize) -> String {
    let random = &mut Random(seed);
    let (grid, body) = lay_out(family, random, size);
    let mut obstacles = grid.cells();
    obstacles.retain(|&cell| !grid.is_open(cell));
    random.shuffle(&mut obstacles);
    let list = |cells: &[Cell]| -> String {
        cells.iter().map(|(row, column)| format!("{row} {column}\n")).collect()
    };
    let header = format!("{} {} {}", grid.rows, grid.columns, body.len());
    format!("{header}\n{}{}\n{}", list(&body), obstacles.len(), list(&obstacles))
}

fn run(arguments: &[String]) -> Option<String> {
    let [name, seed, size] = arguments else { return None };
    let (_, family) = FAMILIES.iter().find(|(known, _)| known == name)?;
    let size = size.parse().ok().filter(|size| (1..=100).contains(size))?;
    Some(generate(*family, seed.parse().ok()?, size))
}

fn main() -> ExitCode {
    let arguments: Vec<String> =
        env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let Some(input) = run(&arguments) else {
        let names = FAMILIES.map(|(name, _)| name).join("|");
        eprintln!("usage: generate {names} SEED SIZE (SEED below 2^64, SIZE from 1 to 100)");
        return ExitCode::from(2);
    };
    print!("{input}");
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_input() {
        for (_, family) in FAMILIES {
            assert_eq!(generate(family, u64::MAX, 50), generate(family, u64::MAX, 50));
            assert_ne!(generate(family, 0, 50), generate(family, 1, 50));
        }
    }

    #[test]
    fn every_family_makes_both_wide_and_tall_grids() {
        for (_, family) in FAMILIES {
            let grids: Vec<_> = (0..20).map(|s| lay_out(family, &mut Random(s), 20).0).collect();
            assert!(grids.iter().any(|grid| grid.rows < grid.columns));
            assert!(grids.iter().any(|grid| grid.rows > grid.columns));
        }
    }

    #[test]
    fn bad_arguments_are_refused() {
        for arguments in ["maze 1", "moat 1 1", "maze -1 1", "maze 1 0", "maze 1 101"] {
            assert_eq!(run(&arguments.split(' ').map(String::from).collect::<Vec<_>>()), None);
        }
    }
}
