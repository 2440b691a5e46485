//! Reads a class list as a spreadsheet or a registrar's system saves it.

use std::collections::HashMap;

use super::{Profile, Refusal, Role, encoding, refuse};

pub const MAX_BYTES: u64 = 8 << 20;
const MAX_PEOPLE: usize = 20_000;
/// How many rows of titles may stand above the header.
const MAX_TITLE_ROWS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Column {
    Login,
    /// A login or a full name: only its cells can tell.
    Name,
    FullName,
    First,
    Last,
    Email,
    Id,
    Role,
}

/// Headings, in lower case and with only their letters.
const HEADINGS: [(Column, &str); 8] = [
    (
        Column::Login,
        "username user login loginname loginid sisloginid userid netid account benutzername identifiant usuario 用户名 账号",
    ),
    (Column::Name, "name student"),
    (Column::FullName, "fullname studentname displayname realname 姓名"),
    (Column::First, "firstname first givenname forename vorname prénom nombre"),
    (Column::Last, "lastname last surname familyname nachname nom apellido apellidos"),
    (Column::Email, "email emailaddress mail 邮箱"),
    (
        Column::Id,
        "studentid studentnumber studentno idnumber sisuserid matriculationnumber matrikelnummer \
         sid id 学号",
    ),
    (Column::Role, "role"),
];

/// How a row begins that sums up a class, and names nobody.
const SUMMARIES: [&str; 5] = ["points possible", "total", "count", "average", "合计"];
/// Words that make the first line of a bare list its title.
const TITLE_WORDS: [&str; 5] = ["class", "list", "roster", "course", "students"];

/// A row that is not blank, and the number of its line.
type Row = (u64, Vec<String>);
type Layout = HashMap<Column, usize>;

/// The people in the list, each with a name to sign in by.
pub fn read(bytes: &[u8]) -> Result<Vec<Profile>, Refusal> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        refuse!("this is a workbook; save the sheet as CSV, and import that");
    }
    let rows = rows(&encoding::decode(bytes).text)?;
    let header =
        rows.iter().take(MAX_TITLE_ROWS + 1).map(|(_, cells)| layout_named(cells)).enumerate();
    let (rows, mut layout) = match header
        .filter(|(_, layout)| !layout.is_empty())
        .min_by_key(|(_, layout)| usize::MAX - layout.len())
    {
        Some((at, layout)) => (&rows[at + 1..], layout),
        None => {
            let rows = &rows[usize::from(starts_with_title(&rows))..];
            (rows, layout_guessed(rows))
        }
    };
    if rows.is_empty() {
        refuse!(
            "the list has nobody in it; give a name on each line, or a header and a row for each person"
        );
    }
    let names_are_logins = |at: usize| {
        let is_alone = [Column::Email, Column::Id].iter().all(|other| !layout.contains_key(other));
        cells(rows, at).all(|name| Profile::is_name(name) && (is_alone || name.is_ascii()))
    };
    if let Some(&at) = layout.get(&Column::Name) {
        let has_other_name =
            [Column::FullName, Column::First].iter().any(|other| layout.contains_key(other));
        let is_login =
            !layout.contains_key(&Column::Login) && (has_other_name || names_are_logins(at));
        layout.entry(if is_login { Column::Login } else { Column::FullName }).or_insert(at);
    }
    let (mut people, mut seen) = (Vec::new(), HashMap::new());
    for (line, cells) in rows.iter().filter(|(_, cells)| !is_summary(cells, &layout)) {
        let person = person(cells, &layout)
            .map_err(|why| Refusal::invalid(format!("line {line}: {why}")))?;
        let (first, at) = *seen.entry(person.name.to_lowercase()).or_insert((line, people.len()));
        match people.get(at) {
            None => people.push(person),
            Some(same) if *same == person => {}
            Some(_) => refuse!(
                "lines {first} and {line} would both be the user {}; tell them apart in a `username` column",
                person.name
            ),
        }
    }
    Ok(people)
}

fn rows(content: &str) -> Result<Vec<Row>, Refusal> {
    if content.contains('\0') {
        refuse!("this is not text; save the list as CSV, and import that");
    }
    // A cell may hold any of the three, but the separator is on the most lines.
    let lines_with = |separator: &u8| {
        content.lines().take(200).filter(|line| line.as_bytes().contains(separator)).count()
    };
    let separator = [b',', b';', b'\t'].into_iter().max_by_key(lines_with).unwrap_or(b',');
    let separator = if is_surnames_first(content) { b'\t' } else { separator };
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    let mut rows = Vec::new();
    for record in reader.from_reader(content.as_bytes()).records() {
        let record = record.map_err(Refusal::invalid)?;
        // A spreadsheet is kept from reading a cell as a number or a formula by an apostrophe.
        let cells: Vec<String> =
            record.iter().map(|cell| cell.trim().trim_start_matches('\'').into()).collect();
        let end = record.position().map_or(0, csv::Position::byte) as usize;
        let skipped =
            content.as_bytes()[end..].iter().take_while(|&&byte| byte == b'\n').count() as u64;
        if cells.iter().any(|cell| !cell.is_empty()) && !cells[0].starts_with("sep=") {
            rows.push((record.position().map_or(0, csv::Position::line) + skipped, cells));
        }
        if rows.len() > MAX_PEOPLE {
            refuse!(TooLarge: "a list has at most {MAX_PEOPLE} rows; import it in parts");
        }
    }
    Ok(rows)
}

/// Whether these are bare names, whose commas are those of `King, Ada`.
fn is_surnames_first(content: &str) -> bool {
    let is_name = |line: &str| {
        let parts: Vec<_> = line.split(", ").map(String::from).collect();
        !line.starts_with(char::is_lowercase) && parts.len() == 2 && layout_named(&parts).is_empty()
    };
    !content.contains(|c: char| c.is_ascii_digit() || "@;\t\"".contains(c))
        && content.lines().filter(|line| line.contains(',')).all(is_name)
}

fn starts_with_title(rows: &[Row]) -> bool {
    let [(first, cells), (second, _), ..] = rows else { return false };
    let title = cells.join(" ").to_lowercase();
    let is_telling = |word: &str| TITLE_WORDS.contains(&word);
    let stands_apart = second - first > 1 && cells.len() == 1 && title.contains(char::is_numeric);
    title.trim().contains(' ')
        && (stands_apart
            || title.split(' ').any(is_telling)
                && !title.contains('@')
                && cells[0].split(' ').count() > 2)
}

fn is_summary(cells: &[String], layout: &Layout) -> bool {
    let mut keys = [Column::Email, Column::Id, Column::Login]
        .into_iter()
        .filter_map(|column| layout.get(&column))
        .filter(|&&at| at > 0)
        .peekable();
    let label = cells[0].to_lowercase();
    let begins_with = |words: &&str| {
        label.strip_prefix(words).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
    };
    keys.peek().is_some()
        && keys.all(|&at| cells.get(at).is_none_or(String::is_empty))
        && SUMMARIES.iter().any(begins_with)
}

fn cells(rows: &[Row], column: usize) -> impl Iterator<Item = &String> {
    rows.iter().filter_map(move |(_, cells)| cells.get(column)).filter(|cell| !cell.is_empty())
}

/// Where two columns could serve, the heading that is listed first wins.
fn layout_named(cells: &[String]) -> Layout {
    let letters =
        |cell: &String| cell.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let headings: Vec<String> = cells.iter().map(letters).collect();
    let find = |known: &str| {
        known.split(' ').find_map(|known| headings.iter().position(|heading| heading == known))
    };
    HEADINGS.iter().filter_map(|&(column, known)| Some((column, find(known)?))).collect()
}

fn layout_guessed(rows: &[Row]) -> Layout {
    let mut layout = Layout::new();
    let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0).min(20);
    for at in (0..width).filter(|&at| cells(rows, at).next().is_some()) {
        let column = match () {
            () if cells(rows, at).all(|cell| cell.contains('@')) => Column::Email,
            () if cells(rows, at).all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit())) => {
                Column::Id
            }
            () if cells(rows, at).all(|cell| Profile::is_name(cell))
                && !layout.contains_key(&Column::Name) =>
            {
                Column::Name
            }
            () => Column::FullName,
        };
        layout.entry(column).or_insert(at);
    }
    layout
}

/// With no login given, it is the start of the email, else the student id, else the full name.
fn person(cells: &[String], layout: &Layout) -> Result<Profile, Refusal> {
    let cell = |column| cells.get(*layout.get(&column)?).filter(|cell| !cell.is_empty()).cloned();
    let parts: Vec<_> = [Column::First, Column::Last].into_iter().filter_map(cell).collect();
    let full_name =
        cell(Column::FullName).or(Some(parts.join(" ")).filter(|name| !name.is_empty()));
    let (email, student_id) = (cell(Column::Email), cell(Column::Id));
    let dotted = |name: &str| {
        let words = name
            .split(|c: char| !c.is_alphanumeric() && !"-_+'’".contains(c))
            .filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(".").replace(['\'', '’'], "").to_lowercase()
    };
    let name = (cell(Column::Login))
        .or_else(|| Some(dotted(email.as_ref()?.split('@').next()?)))
        .or_else(|| student_id.as_deref().map(dotted))
        .or_else(|| full_name.as_deref().map(dotted));
    let Some(name) = name else { refuse!("it has no name, email or student id") };
    let role =
        cell(Column::Role).and_then(|role| role.parse().ok()).filter(|role: &Role| role.is_staff());
    let person =
        Profile { full_name, email, student_id, ..Profile::new(&name, role.unwrap_or_default()) };
    person.check()?;
    Ok(person)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    fn names(list: &str) -> Vec<String> {
        read(list.as_bytes()).unwrap().into_iter().map(|person| person.name).collect()
    }

    #[test]
    fn everyone_gets_a_name_to_sign_in_by() {
        assert_eq!(names("ada\n\nbob\nada\n"), ["ada", "bob"]);
        assert_eq!(names("Ada King\nSeán O'Neil\n"), ["ada.king", "seán.oneil"]);
        assert_eq!(names("Name,E-mail\nAda King,AK1@example.edu\n"), ["ak1"]);
        assert_eq!(names("姓名\t学号\n张三\t2027001\n"), ["2027001"]);
        assert_eq!(names("ada,Ada King,ak1@example.edu,17\n"), ["ada"]);
        let clash = read(b"email\na@example.edu\n\na@example.org\n").unwrap_err();
        assert!(clash.message.starts_with("lines 2 and 4"), "{clash}");
    }

    #[test]
    fn titles_totals_and_the_comma_in_a_name_are_known_for_what_they_are() {
        assert_eq!(names("King, Ada\nBo Wu\n"), ["king.ada", "bo.wu"]);
        assert_eq!(names("Name\nKing, Ada\n"), ["king.ada"]);
        assert_eq!(names("CS101 class list\n\nAda King\nBo Wu\n"), ["ada.king", "bo.wu"]);
        assert_eq!(names("Franz List\n\nBo Wu\n"), ["franz.list", "bo.wu"]);
        assert_eq!(names("Student,ID,SIS Login ID\n  Points Possible,,\nAda,1,ak\n"), ["ak"]);
        assert_eq!(
            names("Surname,Email\nCounter,\nWu,bw@example.edu\nTotal: 2,\n"),
            ["counter", "bw"]
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_list_reads_the_same_however_it_was_saved(
            separator in "[,;\t]",
            title in "(Class of 2027, spring\n\n?)?",
            line_end in "\n|\r\n|\n\n",
            is_upper: bool,
            encoding in 0..4,
        ) {
            let header = ["Username", "Full name", "Email", "Student ID"].join(&separator);
            let header = if is_upper { header.to_uppercase() } else { header };
            let rows = ["zoe", "yan", "xu"].map(|name| [name, "\"Müller, Zoë\"", "z@example.edu", "007"].join(&separator));
            let list = format!("{title}{header}\n{}\n{separator}{separator}\n", rows.join("\n")).replace('\n', &line_end);
            let saved = match encoding {
                0 => list.into_bytes(),
                1 => format!("\u{feff}{list}").into_bytes(),
                2 => format!("\u{feff}{list}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => encoding_rs::WINDOWS_1252.encode(&list).0.into_owned(),
            };
            let people = read(&saved).unwrap();
            let details = ["Müller, Zoë", "z@example.edu", "007"].map(|detail| Some(detail.into()));
            let [full_name, email, student_id] = details;
            prop_assert_eq!(people.len(), 3);
            prop_assert_eq!(&people[0], &Profile { full_name, email, student_id, ..Profile::new("zoe", Role::Student) });
        }

        #[test]
        fn whatever_is_read_is_valid(list in "(name|email|id|[a1@é ,;\t\"\n'-]){0,30}") {
            for person in read(list.as_bytes()).unwrap_or_default() {
                prop_assert!(person.check().is_ok());
            }
        }
    }
}
