use proptest::prelude::*;

use super::*;
use crate::model::seeded;

struct Read {
    text: String,
    html: String,
    notes: Notes,
}

impl Read {
    /// The page's text with single spaces, and with each formula between `⟦` and `⟧`.
    fn words(&self) -> String {
        let html = self.html.replace("<math", "⟦<").replace("</math>", "⟧").replace("<p>", " ");
        let html = format!(">{html}").replace("<td", " <").replace("<li", " <");
        let text: String =
            html.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
        let text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", " ");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn notes(&self) -> String {
        self.notes.sentences().collect()
    }
}

fn read(format: &str, source: &str) -> Read {
    let mut files = |name: &str| match name {
        "limits.tex" => Some("Limit \\maxn. % SECRET\n\\endinput SECRET".into()),
        "loop.tex" => Some("\\input{loop}".into()),
        "code.py" => Some("a % b\n".into()),
        _ => None,
    };
    let mut notes = Notes::default();
    let text = public_text(format, source, &mut files, &mut notes);
    let html = to_html(format, &text, "/f/", &["map.png".into()], &mut notes).unwrap();
    Read { text, html, notes }
}

#[track_caller]
fn assert_reads(format: &str, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|&(source, words)| (source, words, read(format, source)));
    let wrong: Vec<_> = results
        .filter(|(_, words, read)| read.words() != *words || !read.notes.is_empty())
        .map(|(source, _, read)| format!("{source} gave {} {}", read.words(), read.notes()))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn markdown_keeps_its_formulas_and_images() {
    let source = "Let $n^2 < 5$, or $\\nonsense$. ![a map](./map.png) [out](../../users)";
    let html = read("md", source).html;
    assert!(html.contains("<math><msup><mi>n</mi><mn>2</mn></msup><mo>&lt;</mo>"), "{html}");
    assert!(
        html.contains("<code>\\nonsense</code>") && html.contains("src=\"/f/map.png\""),
        "{html}"
    );
    assert!(html.contains("href=\"/f/users\""), "{html}");
}

#[test]
fn markdown_formulas_are_told_from_prices_code_and_brackets() {
    assert_reads(
        "md",
        &[
            (r"$ 1 \le n $, $ n $, $k $ and \(a_i\)", "⟦1≤n⟧, ⟦n⟧, ⟦k⟧ and ⟦ai⟧"),
            ("\\[\nx + y\n\\]\n\n$$\na\n=\nb\n$$", "⟦x+y⟧ ⟦a=b⟧"),
            ("|a|b|\n|-|-|\n|$|s| \\le 10$|$\\|t\\|$|", "ab ⟦|s|≤10⟧ ⟦|t|⟧"),
            ("|a|b|\n|-|-|\n| $5 | $6 |\n| $ | $ |", "ab $5 $6 $ $"),
            (
                r"It is $5 or $10, $1-$2, or 6 $, if $\pi$.",
                "It is $5 or $10, $1-$2, or 6 $, if ⟦π⟧.",
            ),
            (
                r"The $ sign and the $ key, \$a\$, `$a$`, a\[i\]",
                "The $ sign and the $ key, $a$, $a$, a[i]",
            ),
            (
                "Print <a> <b>, then <s> and <i> <p> <q>.",
                "Print <a> <b>, then <s> and <i> <p> <q>.",
            ),
            ("<b> is <b>bold</b><br>\n\n<p> <q>", "<b> is bold <p> <q>"),
            (
                "It costs $5, and a_i is at most 10$ here.",
                "It costs $5, and a_i is at most 10$ here.",
            ),
            ("$`a_b`$ and $1 < ab, cd$\n\n```math\nx^2\n```\nz", "⟦ab⟧ and ⟦1<ab,cd⟧ ⟦x2⟧ z"),
            ("$50%$ of $a*b*c$, **$$$x$$$**", "⟦50%⟧ of ⟦a∗b∗c⟧, ⟦x⟧"),
            ("A vector<int>, if a<b and c>d. <b>So</b>", "A vector<int>, if a<b and c>d. So"),
        ],
    );
}

#[test]
fn latex_reads_as_prose() {
    let source = r#"\problemname{Title} % a remark
        \illustration{0.3}{map}{A \emph{map}.} Some 5\% of {\bf it}---$x_1$, ``na\"ive''.

        \section*{Input}\begin{itemize}\item One \verb|a_b| \item Two\end{itemize}
        \begin{tabular}{|l|l|}\hline\multicolumn{2}{c}{Limits} \\ a & b \\ c & d\end{tabular}"#;
    let html = read("tex", source).html;
    for part in [
        "<img src=\"/f/map.png\"",
        "<em>map</em>",
        "5% of",
        "<strong>it</strong>—<math>",
        "“nai\u{308}ve”",
        "<h2>Input</h2>",
        "<code>a_b</code>",
        "<li>Two</li>",
        "<td colspan=\"2\">Limits",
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
    let html = read("tex", source).html;
    for part in ["most 500,", "<mn>500</mn>", "<mn>5</mn></math>:", "<p><code>--it's</code>"] {
        assert!(html.contains(part), "{part} is not in {html}");
    }
    assert_reads(
        "tex",
        &[
            (
                r"\def\maxn{500} At most \maxn{} towns, a 3\texttimes 4 grid. \input{limits.tex}",
                "At most 500 towns, a 3×4 grid. Limit 500.",
            ),
            (
                r"\newcommand\range[3][1]{#1\le#2\le#3} $\range{n}{9}$ $\range[0]m8$",
                "⟦1≤n≤9⟧ ⟦0≤m≤8⟧",
            ),
            (r"\def\pair(#1,#2){#2 then #1}\pair(a,b)", "b then a"),
            (r"\def\a{1}{\def\a{2}\a}\a \providecommand{\a}{3} \a", "21 1"),
            (r"\let\old\emph \renewcommand{\emph}[1]{\old{#1!}}\emph{Go}", "Go!"),
            (r"\newenvironment{box}[1]{\bf #1: }{.}\begin{box}{Hint}add\end{box}", "Hint: add."),
            (r"\newif\ifeasy \easytrue \ifeasy 10\else 99\fi, \ifnum 1<2 yes\fi", "10, yes"),
            (
                r"\begin{itemize}\item[$n$] is \item [0, 1]\end{itemize} a\\[b] c\\[2mm]d",
                "⟦n⟧ is 0, 1 a[b] cd",
            ),
            (
                r"\url{http://a/b%20c} \verb|5%| \lstinputlisting{code.py}",
                "http://a/b%20c 5% a % b",
            ),
            (r"Figure~\ref{f}\begin{figure}\caption{A}\label{f}\end{figure}", "Figure 11. A"),
            (r"\documentclass{article}\usepackage{x}\begin{document}Body\end{document}", "Body"),
            (r"\problemname Text\newline [a] $\substack{a\\b}$", "Text[a] ⟦ab⟧"),
            (r"\begin{problem} Given $n$ towns\end{problem}", "Given ⟦n⟧ towns"),
            (r"\begin{problem}{Towns} Given\end{problem}", "Towns Given"),
            (r"\begin{problem}[Towns] Given\end{problem}", "Towns Given"),
            (
                r"\begin{problem}{A}{in}{out}{1 s}{2 MB} Given\end{problem}",
                "A, in, out, 1 s, 2 MB Given",
            ),
            (r"\begin{minipage} Given\end{minipage}", "Given"),
            (r"\exmp{1 }{a--b ~x}", "1 a--b ~x"),
            (r"\begin{enumerate}[nosep]\item a\end{enumerate}", "a"),
            (r"\begin{equation}x\end{equation} \begin{equation}y\end{equation}", "⟦x(1)⟧ ⟦y(2)⟧"),
            (
                r"\documentclass{a}\title{T}\author{A}\date{ D}\begin{document}\maketitle\end{document}",
                "T A D",
            ),
            ("a%\n  b % c\n% d\ne%\n\nf", "ab e f"),
        ],
    );
}

#[test]
fn columns_of_formulas_keep_their_alignment() {
    let html = read("tex", r"\begin{align*}a &= b\end{align*}").html;
    assert!(html.contains("<mtd columnalign=\"right\"><mi>a"), "{html}");
    assert!(html.contains("<mtd columnalign=\"left\">"), "{html}");
}

#[test]
fn what_is_not_understood_is_shown_and_noted() {
    for (format, source, words, note) in [
        ("tex", r"\foo{a}{\emph{b}} c", r"\foo{a}{b} c", r"\foo"),
        ("tex", r"\begin{odd}a\end{odd}", r"\begin{odd}a\end{odd}", r"\begin{odd}"),
        ("tex", r"\input{gone} a", r"\input{gone} a", "beside the statement"),
        ("tex", r"\includegraphics{gone}", r"\includegraphics{gone}", "gone"),
        (
            "tex",
            r"\begin{enumerate}[(a)]\item b\end{enumerate}",
            r"\begin{enumerate}[(a)] b",
            "(a)",
        ),
        (
            "tex",
            r"\begin{enumerate}[start=0]\end{enumerate}",
            r"\begin{enumerate}[start=0]",
            "start",
        ),
        ("tex", r"\setcounter{enumi}{4}", r"\setcounter{enumi}{4}", "enumi"),
        ("tex", r"Pay $5 now", "Pay $5 now", "$"),
        ("tex", r"$\odd x$", r"\odd x", r"\odd x"),
        ("tex", "In 50% of the tests", "In 50", "percent sign"),
        ("tex", r"a \iffalse b", "a", "never closed"),
        ("md", "|a|\n|-|\n| |s| < 5 |", "a |s| < 5", "last column"),
        ("html", "a <img src=http://a/b.png>", "a", "b.png"),
    ] {
        let read = read(format, source);
        assert_eq!(read.words(), words);
        assert!(read.notes().contains(note), "{source}: {}", read.notes());
    }
}

#[test]
fn comments_are_not_public() {
    for (format, source) in [
        ("tex", "a % SECRET\nz"),
        ("tex", "a \\\\% SECRET\n$x % SECRET $\n$ z"),
        ("tex", "a \\begin{comment}\nSECRET\n\\end{comment} z"),
        ("tex", "a \\excludecomment{sol}\\begin{sol}SECRET\\end{sol} z"),
        ("tex", r"a \iffalse SECRET \ifx\a\b \else \fi $\iff$ SECRET \else z\fi"),
        ("tex", r"a \iftrue z\else SECRET\fi \if0 SECRET\fi \newif\ifsol \ifsol SECRET\fi"),
        ("tex", r"a \newcommand{\hide}[1]{}\hide{SECRET} \def\unused{SECRET} z"),
        ("tex", r"a \def\maxn{1}\input limits z \end{document} SECRET"),
        ("html", "a <!-- SECRET > --> <p title='<!--'><?php SECRET ?><script>//SECRET</script> z"),
        ("md", "a <!-- SECRET\n\nSECRET `x` --> b\n\n<!--\n```\nSECRET\n```\n-->\nz"),
        ("md", "a\n[//]: # (SECRET)\n\n[//]: # \"SECRET\nSECRET\"\n[comment]: <> (SECRET)\nz"),
        ("md", "a $$\nx % SECRET\n$$ z"),
    ] {
        let read = read(format, source);
        assert!(!read.text.contains("SECRET"), "{source} gave {}", read.text);
        assert!(read.words().starts_with('a') && read.words().ends_with('z'), "{}", read.words());
    }
}

#[test]
fn text_without_comments_or_macros_is_public_as_it_was_typed() {
    for (format, source) in [
        (
            "tex",
            "\\section*{A} 5\\% \\verb|%| \\url{a%b}\n\\begin{verbatim}\n% \\iffalse\n\\end{verbatim}\n",
        ),
        ("md", "`<!-- a -->`\n\n```\n<!-- b -->\n[//]: # (c)\n```\n[top]: #top\n$5%$ \\<!-- d -->"),
        ("html", "<!DOCTYPE html><p>1 < 2 &lt;!-- a --&gt;</p>"),
        ("txt", "% a <!-- b -->"),
    ] {
        assert_eq!(read(format, source).text, source);
    }
}

#[test]
fn the_title_is_plain_text() {
    let title = |source| title(&read("tex", source).text);
    let source = "% \\problemname{Old}\n\\def\\b{B}\\problemname{$A<\\b$ \\& \\emph{C}% D\n}";
    assert_eq!(title(source).unwrap(), "A<B & C");
    assert_eq!(title(r"\problemname{$\sqrt 2$}"), None);
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let unclosed = |count| (0..count).map(|id| format!("<b id={id}>")).collect::<String>();
    for (format, source) in [
        ("html", unclosed(2000) + &"<p>x".repeat(2000)),
        ("html", format!("<p>{}{}", unclosed(150), "<p>x".repeat(10_000))),
        ("md", format!("<p><b title={}>{}", "a".repeat(100_000), "<p>x".repeat(5000))),
        ("tex", r"\emph{".repeat(2000)),
        ("tex", r"\def\a{\a}\a".into()),
        ("tex", r"\def\a#1{\a{#1#1}}\a x".into()),
        ("tex", r"\input{loop}".into()),
    ] {
        let read = read(format, &source);
        assert!(read.notes.refusal().is_some(), "{}", &source[..10]);
        assert!(read.html.len() < 4 << 20);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn nothing_that_can_run_survives(
        format in "md|tex|html|txt",
        source in r#"(<script>|<img src=x onerror=a>|<svg>|<math>|<mtext>|<table>|<style>|<a href=javascript:a>|<span data-formula="0">|</span>|\\(text|href|url|begin|end|verb|item|includegraphics)|tabular|[${}\[\]"<>é%& \n]){0,20}"#,
    ) {
        let html = read(&format, &source).html;
        for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
            let name = tag.split(' ').next().unwrap();
            prop_assert!(!["script", "svg", "style"].contains(&name), "{html}");
            let outside_values: String = tag.split('"').step_by(2).collect();
            prop_assert!(!outside_values.contains("onerror") && !tag.contains("=\"javascript"), "{html}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_source_causes_a_panic(
        format in "md|tex|html",
        source in r#"(\\(def|let|newcommand|newif|ifnum|ifx|else|fi|a|input|verb|ref|caption|multicolumn|item)|\\(begin|end)\{(tabular|verbatim|align|document)\}|<!--|-->|\[//\]: #|\|-\|\n|#1|\\\\|[\\${}\[\]()|<>`'é2%& \n]){0,24}"#,
    ) {
        let text = read(&format, &source).text;
        prop_assert!(format == "tex" || text.len() <= source.len());
    }
}
