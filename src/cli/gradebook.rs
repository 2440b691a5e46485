//! `judge gradebook`, and `judge extend` and `judge override`, which change what it says.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reqwest::Method;

use super::output::{self, DIM, paint};
use super::table::{Cell, table};
use super::{Exit, Global};
use crate::model::api::{
    Extend, Extension, Grade, GradebookQuery, GradebookRow, Override, Policy, SetOverride,
};
use crate::model::moment::{self, Clearable};
use crate::model::{Score, spreadsheet, text};

#[derive(clap::Args)]
pub struct Args {
    /// Only this problem
    #[arg(long, value_name = "SLUG")]
    problem: Option<String>,
    /// Which of a student's on-time submissions counts
    #[arg(long, default_value = "best", value_parser = PossibleValuesParser::new(["best", "last"])
        .map(|policy| if policy == "last" { Policy::Last } else { Policy::Best }))]
    policy: Policy,
    /// Print CSV, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(clap::Args)]
pub struct ExtendArgs {
    slug: String,
    user: String,
    /// Their deadline, or `none` to take the extension back; a date means the end of that day
    #[arg(long, value_name = "TIME", value_parser = moment::due)]
    due: Clearable,
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("change").required(true)))]
pub struct OverrideArgs {
    slug: String,
    user: String,
    /// The score that the gradebook gives, whatever they submitted
    #[arg(long, group = "change", value_name = "N", value_parser = points)]
    score: Option<Score>,
    /// Go back to the score of their submissions
    #[arg(long, group = "change")]
    clear: bool,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

fn points(typed: &str) -> Result<Score, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|points: &f64| points.is_finite())
        .map(Score)
        .ok_or("give a number, such as 80")
}

pub async fn run(Args { problem, policy, csv }: Args, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let request =
        client.request(Method::GET, &["gradebook"]).query(&GradebookQuery { problem, policy });
    let rows: Vec<GradebookRow> = client.call(request).await?;
    if csv {
        output::print(&spreadsheet::of_gradebook(&rows)?)?;
    } else {
        global.print(&rows, |rows| listing(rows))?;
    }
    for (column, Grade { slug, .. }) in
        rows.first().into_iter().flat_map(|row| row.problems.iter().enumerate())
    {
        let whose = |is_so: fn(&Grade) -> bool| {
            text::some_of(
                rows.iter().filter(|row| is_so(&row.problems[column])).map(|row| &row.student.name),
            )
        };
        let (stale, identical) =
            (whose(|grade| grade.stale), whose(|grade| !grade.identical_to.is_empty()));
        if !stale.is_empty() {
            output::note(&format!(
                "{slug}: verdicts are stale or unfinished for {stale}; run `judge rejudge {slug}` before you use these grades"
            ));
        }
        if !identical.is_empty() {
            output::note(&format!("{slug}: identical files came from {identical}"));
        }
    }
    Ok(Exit::Done)
}

fn listing(rows: &[GradebookRow]) -> String {
    let Some(first) = rows.first() else {
        return "There are no students yet. Add them with `judge user import FILE`.".into();
    };
    let slugs = first.problems.iter().map(|grade| grade.slug.as_str());
    let headings: Vec<_> = ["NAME", "FULL NAME"].into_iter().chain(slugs).collect();
    let cells = rows.iter().map(|GradebookRow { student, problems }| {
        let who = [&student.name, student.full_name.as_deref().unwrap_or_default()].map(Cell::from);
        who.into_iter()
            .chain(problems.iter().map(|grade| in_brief(grade).into()))
            .collect::<Vec<_>>()
    });
    let legend =
        "- nothing on time, * overridden, ? stale, = a file identical to another student's";
    table(&headings, cells) + &paint(DIM, legend)
}

fn in_brief(grade: &Grade) -> String {
    let marks =
        [(grade.overridden, '*'), (grade.stale, '?'), (!grade.identical_to.is_empty(), '=')];
    let marks: String =
        marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).collect();
    let late = grade.late_score.map(|score| format!(" (late {score})")).unwrap_or_default();
    format!("{}{marks}{late}", grade.score.map_or("-".into(), |score| score.to_string()))
}

pub async fn extend(ExtendArgs { slug, user, due }: ExtendArgs, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let request = client.request(Method::PUT, &["problems", &slug, "extensions", &user]);
    let extension: Extension = client.call(request.json(&Extend { due_at: due.0 })).await?;
    if due.0.is_some() && extension.due_at != due.0 {
        output::note("the problem's own deadline is later, and an extension never shortens it");
    }
    global.print(&extension, |extension| text::one_line(&extension.in_words()))
}

pub async fn override_score(args: OverrideArgs, global: &Global) -> Result<Exit> {
    let OverrideArgs { slug, user, score, reason, clear: _ } = args;
    let client = global.client()?;
    let request = client.request(Method::PUT, &["problems", &slug, "overrides", &user]);
    let set: Override = client.call(request.json(&SetOverride { score, reason })).await?;
    global.print(&set, |set| text::one_line(&set.in_words()))
}
