//! Reads just enough of a Java source to name its file and start it.

const TYPE_KEYWORDS: [&str; 4] = ["class", "interface", "enum", "record"];
/// No file name is longer, so no class that could be compiled is.
const MAX_NAME: usize = 240;

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The public top-level type, after which the file must be named.
    pub public: Option<String>,
    /// A class with a `main` method, as the JVM names it. The public one is preferred.
    pub main: Option<String>,
}

pub fn outline(source: &str) -> Outline {
    let tokens = tokens(source);
    let mut outline = Outline::default();
    let (mut package, mut declared) = (String::new(), None);
    let (mut is_public, mut has_usual) = (false, false);
    // For each open brace, the type whose body it begins.
    let mut scopes: Vec<Option<&str>> = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at..] {
            ["package", ref rest @ ..] if scopes.is_empty() && package.is_empty() => {
                let parts = rest.iter().copied().take_while(|&token| token != ";");
                package = parts.chain(["."]).collect();
            }
            ["public", ..] if scopes.is_empty() => is_public = true,
            [keyword, name, next, ..]
                if TYPE_KEYWORDS.contains(&keyword)
                    && name.starts_with(is_name)
                    && name.len() <= MAX_NAME
                    && (keyword != "record" || matches!(next, "(" | "<")) =>
            {
                declared = Some(name);
                if scopes.is_empty() && std::mem::take(&mut is_public) {
                    outline.public.get_or_insert_with(|| name.into());
                }
            }
            ["{", ..] => scopes.push(declared.take()),
            ["}", ..] => _ = scopes.pop(),
            ["void", "main", "(", ref parameters @ ..] if scopes.len() <= 8 => {
                let parameters = parameters.iter().take(12).take_while(|&&token| token != ")");
                let parameters: Vec<_> = parameters.copied().collect();
                let is_usual = parameters.contains(&"String")
                    && tokens[at.saturating_sub(4)..at].contains(&"static");
                let is_first = outline.main.is_none() && (is_usual || parameters.is_empty());
                if (is_first || is_usual && (scopes == [outline.public.as_deref()] || !has_usual))
                    && let Some(path) = scopes.iter().copied().collect::<Option<Vec<_>>>()
                {
                    // Since Java 25, a method needs no class around it.
                    let class = if path.is_empty() { "Main".into() } else { path.join("$") };
                    outline.main = Some(format!("{package}{class}"));
                    has_usual |= is_usual;
                }
            }
            _ => {}
        }
    }
    outline
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Words and single marks, without comments and literals.
fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let quote = ["\"\"\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
        rest = if let Some(comment) = rest.strip_prefix("//") {
            comment.split_once('\n').unwrap_or_default().1
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.split_once("*/").unwrap_or_default().1
        } else if let Some(quote) = quote {
            after_literal(&rest[quote.len()..], quote)
        } else {
            let word = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.extend((!first.is_whitespace()).then_some(token));
            after
        };
    }
    tokens
}

fn after_literal<'a>(inside: &'a str, quote: &str) -> &'a str {
    let mut chars = inside.chars();
    loop {
        if let Some(after) = chars.as_str().strip_prefix(quote) {
            return after;
        }
        match chars.next() {
            Some('\\') => _ = chars.next(),
            Some(_) => {}
            None => return "",
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    const MAIN: &str = "public static void main(String[] args) {}";

    #[test]
    fn main_is_found_wherever_it_is() {
        for (source, public, main) in [
            ("package a.b; public final class X { MAIN }", Some("X"), Some("a.b.X")),
            ("class A { MAIN } public class B { MAIN } class C { MAIN }", Some("B"), Some("B")),
            ("public class A { void main() {} } class B { MAIN }", Some("A"), Some("B")),
            ("class A { public static class B { MAIN } }", None, Some("A$B")),
            ("class A { Object o = A.class; int record; void main(int x) {} }", None, None),
        ] {
            let outline = outline(&source.replace("MAIN", MAIN));
            assert_eq!((outline.public.as_deref(), outline.main.as_deref()), (public, main));
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn comments_and_literals_change_nothing(noise in "(public class Y |[{}'é ]|package z;){0,9}") {
            let source = format!(
                "// {noise}\n/* {noise} */ public class X {{ char c = '\"'; \
                 String s = \"\\\"{noise}\", t = \"\"\"\n\"{noise} \"\"\"; {MAIN} }}"
            );
            let name = Some("X".to_owned());
            prop_assert_eq!(outline(&source), Outline { public: name.clone(), main: name });
        }

        #[test]
        fn a_file_is_never_named_by_more_than_a_word(source in "(public class |void main\\(|[{}\"'/*\\\\.é]){0,30}") {
            prop_assert!(outline(&source).public.is_none_or(|name| name.chars().all(is_name)));
        }
    }
}
