//! Reads just enough of a Java source to name its file and start it.

const TYPE_KEYWORDS: [&str; 4] = ["class", "interface", "enum", "record"];
/// No file name is longer, so no class that could be compiled is.
const MAX_NAME: usize = 240;
/// These two bound the work that each `main` can cause.
const MAX_NESTING: usize = 8;
const MAX_SIGNATURE_TOKENS: usize = 64;

/// The forms of `main` that can start a program, from the least preferred to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Form {
    /// Since Java 25, it need not be public or static, or take the arguments.
    Relaxed,
    /// `public static void main(String[] args)`, with any modifiers in any order.
    Classic,
}

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// The public top-level type, after which the file must be named.
    pub public: Option<String>,
    /// A class with a `main` method, as the JVM names it. The public one is preferred, and then
    /// one called `Main`.
    pub main: Option<String>,
}

pub fn outline(source: &str) -> Outline {
    let tokens = tokens(source);
    let mut outline = Outline::default();
    let mut package = String::new();
    let mut declared = None;
    let mut is_public = false;
    let mut best = None;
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
            ["void", "main", "(", ref rest @ ..] if scopes.len() <= MAX_NESTING => {
                let path: Option<Vec<_>> = scopes.iter().copied().collect();
                let Some((path, form)) = path.zip(form_of_main(&tokens[..at], rest)) else {
                    continue;
                };
                let rank = (form, scopes == [outline.public.as_deref()], path == ["Main"]);
                if best.is_none_or(|best| rank > best) {
                    // Since Java 25, a method needs no class around it.
                    let class = if path.is_empty() { "Main".into() } else { path.join("$") };
                    outline.main = Some(format!("{package}{class}"));
                    best = Some(rank);
                }
            }
            _ => {}
        }
    }
    outline
}

/// The form of a method called `main`, from the tokens before `void` and those after its `(`.
fn form_of_main(before: &[&str], after: &[&str]) -> Option<Form> {
    let modifiers = before.iter().rev().take(MAX_SIGNATURE_TOKENS);
    let modifiers: Vec<_> =
        modifiers.take_while(|token| !matches!(**token, ";" | "{" | "}")).collect();
    let rest = after.iter().take(MAX_SIGNATURE_TOKENS);
    let rest: Vec<_> = rest.copied().take_while(|&token| token != "{").collect();
    let is_array = rest.contains(&"[") || rest.windows(3).any(|dots| dots == ["."; 3]);
    let takes_arguments = rest.contains(&"String") && is_array;
    if takes_arguments && modifiers.contains(&&"public") && modifiers.contains(&&"static") {
        Some(Form::Classic)
    } else {
        (takes_arguments || rest.first() == Some(&")")).then_some(Form::Relaxed)
    }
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
            ("class A { MAIN } class Main { MAIN } class C { MAIN }", None, Some("Main")),
            ("class A { public static class B { MAIN } }", None, Some("A$B")),
            ("class A { Object o = A.class; int record; void main(int x) {} }", None, None),
        ] {
            let outline = outline(&source.replace("MAIN", MAIN));
            assert_eq!((outline.public.as_deref(), outline.main.as_deref()), (public, main));
        }
    }

    #[test]
    fn main_may_be_declared_in_any_way_that_java_allows() {
        for declaration in [
            "static public final synchronized strictfp void main(String[] args)",
            "static @SuppressWarnings(\"all\") public <T> void main(final String args[])",
            "public static void main(@Deprecated(since = \"9\") final java.lang.String... args)",
        ] {
            let decoy = "class A { public static void main(String text) {} void main() {} }";
            let source = format!("{decoy} class B {{ {declaration} throws Exception {{}} }}");
            assert_eq!(outline(&source).main.as_deref(), Some("B"), "{declaration}");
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
