//! Reads the LaTeX that statements are written in, well enough to read them by.
//!
//! This is no TeX: it expands only macros that take no arguments. An unknown command is
//! dropped and its arguments' text is kept. What comes out is loose HTML, which the sanitiser then
//! puts in order.

use ammonia::clean_text;
use math_core::MathDisplay;

use super::Formulas;
use crate::model::names;

const MAX_MACROS: usize = 50;
/// How many bytes the uses of one macro may come to.
const MAX_EXPANSION: usize = 20_000;
/// Commands whose one argument is wrapped in a tag, and those that wrap the rest of their group.
const WRAPPERS: [(&str, &str, &str); 9] = [
    ("h2", "section Section", ""),
    ("h3", "subsection subsubsection", ""),
    ("strong", "textbf paragraph", "bf bfseries"),
    ("em", "emph textit textsl", "em it itshape"),
    ("code", "texttt t", "tt ttfamily"),
    ("u", "underline", ""),
    ("sup", "textsuperscript", ""),
    ("small", "footnote", ""),
    ("figcaption", "caption", ""),
];
/// Commands that say nothing to a reader, by how many arguments they take.
const SILENT: [&str; 3] = [
    "problemname label ref vspace hspace usepackage documentclass input color textcolor cline",
    "newcommand renewcommand setlength addtolength resizebox multicolumn multirow",
    "definecolor",
];
const SYMBOLS: [(&str, &str); 24] = [
    ("ldots", "…"),
    ("dots", "…"),
    ("textbackslash", "\\"),
    ("textless", "&lt;"),
    ("textgreater", "&gt;"),
    ("textasciitilde", "~"),
    ("textquotesingle", "'"),
    ("quad", " "),
    ("par", "<p>"),
    ("newline", "<br>"),
    ("LaTeX", "LaTeX"),
    ("ss", "ß"),
    ("o", "ø"),
    ("O", "Ø"),
    ("aa", "å"),
    ("AA", "Å"),
    ("ae", "æ"),
    ("l", "ł"),
    ("i", "i"),
    ("textdegree", "°"),
    ("InputFile", "<h2>Input</h2>"),
    ("OutputFile", "<h2>Output</h2>"),
    ("Note", "<h2>Note</h2>"),
    ("Interaction", "<h2>Interaction</h2>"),
];
const LIGATURES: [(&str, &str); 7] =
    [("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"), ("'", "’"), ("~", "\u{a0}")];
const ACCENTS: [(&str, char); 7] = [
    ("`", '\u{300}'),
    ("'", '\u{301}'),
    ("^", '\u{302}'),
    ("~", '\u{303}'),
    ("\"", '\u{308}'),
    ("c", '\u{327}'),
    ("v", '\u{30c}'),
];

pub fn to_html(source: &str, files: &[String], formulas: &mut Formulas) -> String {
    let source = &*expand_macros(source);
    let rest = source.split_once("\\begin{document}").map_or(source, |(_, body)| body);
    let mut reader =
        Reader { rest, html: "<p>".into(), groups: Vec::new(), tables: 0, files, formulas };
    while let Some(next) = reader.rest.chars().next() {
        reader.step(next);
    }
    reader.html
}

/// Takes out each `\newcommand` that has no arguments, and puts its body wherever it is used.
fn expand_macros(source: &str) -> String {
    let mut source = source.to_owned();
    let mut from = 0;
    for _ in 0..MAX_MACROS {
        let Some(at) = source[from..].find("\\newcommand{").map(|at| from + at) else { break };
        from = at + "\\newcommand".len();
        let (name, rest) = group(&source[from..]);
        let (body, rest) = if rest.starts_with('{') { group(rest) } else { continue };
        if name.len() < 2 || rest.matches(name).count().saturating_mul(body.len()) > MAX_EXPANSION {
            continue;
        }
        let mut pieces = rest.split(name);
        let mut expanded = source[..at].to_owned() + pieces.next().unwrap_or_default();
        for piece in pieces {
            let is_another = piece.starts_with(|c: char| c.is_ascii_alphabetic());
            expanded.extend(if is_another {
                ["", name, piece, ""]
            } else {
                ["{", body, "}", piece]
            });
        }
        (source, from) = (expanded, at);
    }
    source
}

/// The group that `text` begins with, without its braces, or else one character; and what follows.
fn group(text: &str) -> (&str, &str) {
    let mut depth = 0;
    let is_last = |&(_, c): &(usize, char)| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth <= 0
    };
    let end = text.char_indices().find(is_last).map_or(text.len(), |(at, c)| at + c.len_utf8());
    let (whole, rest) = text.split_at(end);
    (whole.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(whole), rest)
}

struct Reader<'a> {
    rest: &'a str,
    html: String,
    /// What ends each open group.
    groups: Vec<String>,
    tables: usize,
    files: &'a [String],
    formulas: &'a mut Formulas,
}

impl<'a> Reader<'a> {
    fn step(&mut self, next: char) {
        // What is typewritten may have to be printed just so.
        let is_code = self.groups.last().is_some_and(|end| end.contains("</code>"));
        if let Some((_, shown)) = LIGATURES.iter().find(|(typed, _)| !is_code && self.eat(typed)) {
            return self.html += shown;
        }
        self.rest = &self.rest[next.len_utf8()..];
        match next {
            '\\' => self.command(),
            '%' => self.rest = self.rest.trim_start_matches(|c| c != '\n'),
            '$' if self.eat("$") => self.formula("$$", MathDisplay::Block),
            '$' => self.formula("$", MathDisplay::Inline),
            '{' => self.groups.push(String::new()),
            '}' => self.html += &self.groups.pop().unwrap_or_default(),
            '&' if self.tables > 0 => self.html += "<td>",
            '\n' if self.rest.trim_start_matches([' ', '\t']).starts_with('\n') => {
                self.rest = self.rest.trim_start();
                self.html += "<p>";
            }
            '<' | '&' => self.html += &clean_text(&next.to_string()),
            _ => self.html.push(next),
        }
    }

    fn command(&mut self) {
        let letters = self.rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(self.rest.len());
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.ceil_char_boundary(letters.max(1)));
        if letters > 0 && name != "verb" {
            self.eat("*");
            self.rest = self.rest.trim_start_matches(' ');
        }
        let is_in = |list: &str| list.split(' ').any(|known| !known.is_empty() && known == name);
        if let Some((tag, ..)) = WRAPPERS.iter().find(|(_, commands, _)| is_in(commands)) {
            let after = if tag.starts_with('h') { "<p>" } else { "" };
            self.wrap(&format!("<{tag}>"), format!("</{tag}>{after}"));
        } else if let Some((tag, ..)) = WRAPPERS.iter().find(|(.., switches)| is_in(switches)) {
            if let Some(end) = self.groups.last_mut() {
                *end += &format!("</{tag}>");
                self.html += &format!("<{tag}>");
            }
        } else if let Some(extra) = SILENT.iter().position(|commands| is_in(commands)) {
            (0..=extra).for_each(|_| _ = self.argument());
        } else if let Some((_, shown)) = SYMBOLS.iter().find(|(known, _)| *known == name) {
            self.html += shown;
        } else if let Some(&(_, accent)) = ACCENTS.iter().find(|(known, _)| *known == name) {
            let letter = self.argument().trim_start_matches('\\');
            self.html += &if letter.is_empty() {
                name.into()
            } else {
                clean_text(&format!("{letter}{accent}"))
            };
        } else {
            self.special(name);
        }
    }

    fn special(&mut self, name: &str) {
        match name {
            "(" => self.formula("\\)", MathDisplay::Inline),
            "[" => self.formula("\\]", MathDisplay::Block),
            "\\" => {
                self.option();
                self.html += if self.tables > 0 { "<tr><td>" } else { "<br>" };
            }
            "begin" => self.begin(),
            "end" => self.end(),
            "item" => {
                self.html += "<li>";
                if let Some(label) = self.option() {
                    self.html += &format!("<strong>{}</strong> ", clean_text(label));
                }
            }
            "verb" => {
                let fence = self.argument();
                let code = self.until(fence);
                self.html += &format!("<code>{}</code>", clean_text(code));
            }
            "url" | "href" => {
                let url = clean_text(self.argument());
                match name {
                    "url" => self.html += &format!("<a href=\"{url}\">{url}</a>"),
                    _ => self.wrap(&format!("<a href=\"{url}\">"), "</a>".into()),
                }
            }
            "includegraphics" => self.figure(),
            "illustration" => {
                self.argument();
                self.html += "<figure>";
                self.figure();
                self.wrap("<figcaption>", "</figcaption></figure><p>".into());
            }
            "SI" | "qty" => {
                let (number, unit) = (self.argument(), self.argument().replace('\\', " "));
                self.html += &clean_text(&format!("{number} {}", unit.trim()));
            }
            "," | ";" | " " | "\n" => self.html.push(' '),
            "%" | "$" | "&" | "#" | "_" | "{" | "}" => self.html += &clean_text(name),
            _ => {}
        }
    }

    fn begin(&mut self) {
        let name = self.argument();
        let end = format!("\\end{{{name}}}");
        match name.trim_end_matches('*') {
            "verbatim" | "Verbatim" | "lstlisting" => {
                let code = self.until(&end);
                self.html += &format!("<pre>{}</pre>", clean_text(code.trim_matches('\n')));
            }
            "equation" | "displaymath" => self.formula(&end, MathDisplay::Block),
            kind @ ("align" | "gather" | "eqnarray") => {
                let (kind, body) =
                    (if kind == "gather" { kind } else { "align" }, self.until(&end));
                let whole = format!("\\begin{{{kind}*}}{body}\\end{{{kind}*}}");
                self.html += &self.formulas.set_aside(&whole, MathDisplay::Block);
            }
            "tikzpicture" => {
                self.until(&end);
                self.html += "<em>(a drawing that only LaTeX can show)</em>";
            }
            "comment" => _ = self.until(&end),
            "tabular" => {
                self.argument();
                self.tables += 1;
                self.html += "<table><tr><td>";
            }
            kind => {
                self.option();
                let arguments = usize::from(["minipage", "subfigure"].contains(&kind))
                    + 2 * usize::from(kind == "wrapfigure");
                (0..arguments).for_each(|_| _ = self.argument());
                self.html += &match kind {
                    "Input" | "Output" | "Interaction" => format!("<h2>{kind}</h2><p>"),
                    _ => format!("<{}>", tag_of(kind)),
                };
            }
        }
    }

    fn end(&mut self) {
        match self.argument().trim_end_matches('*') {
            "tabular" => {
                self.tables = self.tables.saturating_sub(1);
                // The last row usually ends with `\\` too.
                let filled = self.html.trim_end().trim_end_matches("<tr><td>").len();
                self.html.truncate(filled);
                self.html += "</table><p>";
            }
            kind => self.html += &format!("</{}><p>", tag_of(kind)),
        }
    }

    fn figure(&mut self) {
        let name = self.argument().trim_start_matches("./");
        let fitting = self
            .files
            .iter()
            .filter(|path| *path == name || names::split_extension(path).0 == name);
        match fitting.max_by_key(|path| names::is_image(path)) {
            Some(path) if names::is_image(path) => {
                self.html += &format!("<img src=\"{}\" alt=\"Figure\">", clean_text(path))
            }
            Some(path) => {
                self.html += &format!("<a href=\"{}\">Figure (PDF)</a>", clean_text(path))
            }
            None => {}
        }
    }

    fn formula(&mut self, end: &str, display: MathDisplay) {
        let is_escaped = |at: usize| end == "$" && self.rest[..at].ends_with('\\');
        let close = self.rest.match_indices(end).map(|(at, _)| at).find(|&at| !is_escaped(at));
        let (latex, rest) = self.rest.split_at(close.unwrap_or(self.rest.len()));
        self.rest = rest.strip_prefix(end).unwrap_or(rest);
        self.html += &self.formulas.set_aside(latex, display);
    }

    /// Puts the group that follows between these two.
    fn wrap(&mut self, start: &str, end: String) {
        self.rest = self.rest.trim_start();
        if self.eat("{") {
            self.html += start;
            self.groups.push(end);
        }
    }

    /// The next group without its braces, or else one character. Options before it are passed over.
    fn argument(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        while self.option().is_some() {}
        let argument;
        (argument, self.rest) = group(self.rest);
        argument
    }

    fn option(&mut self) -> Option<&'a str> {
        self.eat("[").then(|| self.until("]"))
    }

    /// All before `end`, which is passed over too.
    fn until(&mut self, end: &str) -> &'a str {
        let before;
        (before, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        before
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }
}

fn tag_of(environment: &str) -> &'static str {
    match environment {
        "itemize" | "description" => "ul",
        "enumerate" => "ol",
        "quote" | "quotation" => "blockquote",
        "figure" | "wrapfigure" | "table" => "figure",
        _ => "div",
    }
}
