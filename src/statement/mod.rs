//! Turns a statement, which is not to be trusted, into HTML that is safe to put in a page.
//!
//! Formulas are set aside first and sanitised by themselves. The prose can then be denied MathML,
//! whose parsing rules have let script past sanitisers before.

mod latex;

use std::borrow::Cow;
use std::thread;

use ammonia::{Builder, UrlRelative, clean_text};
use anyhow::{Result, anyhow};
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use pulldown_cmark::{Event, Options, Parser};
use tokio::sync::{Semaphore, oneshot};

/// The time that parsing takes grows with the square of the nesting. Past this, text is shown raw.
const MAX_TAGS: usize = 20_000;
/// A longer formula is shown as its source. [`STACK`] has room for this much nesting.
const MAX_FORMULA_BYTES: usize = 2000;
const STACK: usize = 128 << 20;
const MATH_TAGS: &str = "math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded \
    mphantom msub msup msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd";
const MATH_ATTRIBUTES: &str = "display displaystyle scriptlevel mathvariant form stretchy symmetric \
    largeop movablelimits lspace rspace minsize maxsize accent accentunder linethickness width";
/// How a formula's place begins. Once sanitised, no text or attribute can spell this.
const PLACE: &str = "<span data-formula=\"";

/// `files` are the paths that the statement may use, and `base` is where they are served.
pub async fn to_html(
    format: String,
    source: String,
    base: String,
    files: Vec<String>,
) -> Result<String> {
    static TURNS: Semaphore = Semaphore::const_new(2);
    let (turn, (reply, html)) = (TURNS.acquire().await?, oneshot::channel());
    thread::Builder::new().stack_size(STACK).spawn(move || {
        let _turn = turn;
        reply.send(convert(&format, &source, base, &files))
    })?;
    html.await.map_err(|_| anyhow!("a statement could not be converted"))
}

fn convert(format: &str, source: &str, base: String, files: &[String]) -> String {
    let mut formulas = Formulas::default();
    let html = match format {
        "md" => Some(markdown(source, &mut formulas)),
        "tex" => Some(latex::to_html(source, files, &mut formulas)),
        "html" => Some(source.into()),
        _ => None,
    };
    let Some(html) = html.filter(|html| html.matches('<').count() <= MAX_TAGS) else {
        return format!("<pre class=\"plain\">{}</pre>", clean_text(source));
    };
    let mut sanitiser = Builder::default();
    sanitiser.add_tag_attributes("span", ["data-formula"]).add_clean_content_tags(["title"]);
    sanitiser.url_relative(UrlRelative::Custom(Box::new(Beneath(base))));
    formulas.fill_in(&sanitiser.clean(&html).to_string())
}

/// Points a statement's own links at its files.
struct Beneath(String);

impl<'a> ammonia::UrlRelativeEvaluate<'a> for Beneath {
    fn evaluate<'url>(&self, url: &'url str) -> Option<Cow<'url, str>> {
        let path = url.trim_start_matches("./").trim_start_matches("../");
        let is_within = !path.starts_with(['/', '#'])
            && !path.contains("..")
            && !path.to_ascii_lowercase().contains("%2e");
        is_within.then(|| format!("{}{path}", self.0).into())
    }
}

fn markdown(source: &str, formulas: &mut Formulas) -> String {
    // The package format has these say where samples go. Here they all follow the statement.
    let source = source.replace("{{nextsample}}", "").replace("{{remainingsamples}}", "");
    let options = Options::ENABLE_MATH
        | Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES;
    let events = Parser::new_ext(&source, options).map(|event| match event {
        Event::InlineMath(latex) => {
            Event::InlineHtml(formulas.set_aside(&latex, MathDisplay::Inline).into())
        }
        Event::DisplayMath(latex) => {
            Event::InlineHtml(formulas.set_aside(&latex, MathDisplay::Block).into())
        }
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

fn converter() -> LatexToMathML {
    let common = [
        ("dotsc", "\\ldots"),
        ("dotsb", "\\cdots"),
        ("num", "#1"),
        ("numprint", "#1"),
        ("ensuremath", "#1"),
    ];
    let macros = common.map(|(name, body)| (name.into(), body.into())).into();
    LatexToMathML::new(MathCoreConfig { macros, ..MathCoreConfig::default() }).unwrap_or_default()
}

#[derive(Default)]
struct Formulas(Vec<(String, MathDisplay)>);

impl Formulas {
    /// Gives the HTML that holds its place.
    fn set_aside(&mut self, latex: &str, display: MathDisplay) -> String {
        self.0.push((latex.replace("\\mbox{", "\\text{"), display));
        format!("{PLACE}{}\"></span>", self.0.len() - 1)
    }

    fn fill_in(self, sanitised: &str) -> String {
        let (converter, mut sanitiser) = (converter(), Builder::empty());
        sanitiser
            .tags(MATH_TAGS.split(' ').collect())
            .generic_attributes(MATH_ATTRIBUTES.split(' ').collect());
        let mut unused: Vec<_> = self.0.into_iter().map(Some).collect();
        let mut pieces = sanitised.split(PLACE);
        let mut html = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let place = piece.split_once("\"></span>").and_then(|(number, rest)| {
                Some((unused.get_mut(number.parse::<usize>().ok()?)?.take()?, rest))
            });
            let Some(((latex, display), rest)) = place else {
                html.extend([PLACE, piece]);
                continue;
            };
            let short = Some(&latex).filter(|latex| latex.len() <= MAX_FORMULA_BYTES);
            html += &match short
                .and_then(|latex| converter.convert_with_local_state(latex, display).ok())
            {
                Some(converted) => sanitiser.clean(&converted.mathml).to_string(),
                None => format!("<code>{}</code>", clean_text(&latex)),
            };
            html += rest;
        }
        html
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::seeded;

    fn html(format: &str, source: &str) -> String {
        convert(format, source, "/f/".into(), &["map.png".into()])
    }

    #[test]
    fn markdown_keeps_its_formulas_and_images() {
        let html =
            html("md", "Let $n^2 < 5$, or $\\nonsense$. ![a map](./map.png) [out](../../users)");
        assert!(html.contains("<math><msup><mi>n</mi><mn>2</mn></msup><mo>&lt;</mo>"), "{html}");
        assert!(
            html.contains("<code>\\nonsense</code>") && html.contains("src=\"/f/map.png\""),
            "{html}"
        );
        assert!(html.contains("href=\"/f/users\""), "{html}");
    }

    #[test]
    fn latex_reads_as_prose() {
        let source = r#"\problemname{Title} % a remark
            \illustration{0.3}{map}{A \emph{map}.} Some 5\% of {\bf it}---$x_1$, ``na\"ive''.

            \section*{Input}\begin{itemize}\item One \verb|a_b| \item Two\end{itemize}
            \begin{tabular}{|l|l|}\hline a & b \\ c & d\end{tabular}"#;
        let html = html("tex", source);
        for part in [
            "<img src=\"/f/map.png\"",
            "<em>map</em>",
            "5% of",
            "<strong>it</strong>—<math>",
            "“nai\u{308}ve”",
            "<h2>Input</h2>",
            "<code>a_b</code>",
            "<li>Two</li>",
            "<td> d</td>",
        ] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
        assert!(!html.contains("remark") && !html.contains("Title"), "{html}");
    }

    #[test]
    fn latex_keeps_its_meaning() {
        let source = r"\newcommand{\maxn}{500} At most \maxn, or $\num{\maxn}, \mbox{a}, \dotsc$ for $\$5$: % why

            \texttt{--it's}";
        let html = html("tex", source);
        for part in ["most 500,", "<mn>500</mn>", "<mn>5</mn></math>:", "<p><code>--it's</code>"] {
            assert!(html.contains(part), "{part} is not in {html}");
        }
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn nothing_that_can_run_survives(
            format in "md|tex|html|txt",
            source in r#"(<script>|<img src=x onerror=a>|<svg>|<math>|<mtext>|<table>|<style>|<a href=javascript:a>|<span data-formula="0">|</span>|\\(text|href|url|begin|end|verb|item|includegraphics)|tabular|[${}\[\]"<>é%& \n]){0,20}"#,
        ) {
            let html = html(&format, &source);
            for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
                let name = tag.split(' ').next().unwrap();
                prop_assert!(!["script", "svg", "style"].contains(&name), "{html}");
                let outside_values: String = tag.split('"').step_by(2).collect();
                prop_assert!(!outside_values.contains("onerror") && !tag.contains("=\"javascript"), "{html}");
            }
        }
    }
}
