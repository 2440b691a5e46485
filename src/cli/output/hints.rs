//! The flag or command that each hint stands for.

use crate::model::Hint;

pub fn in_words(hint: Hint) -> Option<&'static str> {
    Some(match hint {
        Hint::AddProblem => "`judge problem add PATH`",
        Hint::AddTests => "`judge test add SLUG FILE`",
        Hint::AddUser => "`judge user add NAME`",
        Hint::Answer => "--answer and --name",
        Hint::Budget => "--budget",
        Hint::Columns => "--columns",
        Hint::Count => "--count",
        Hint::DataFolder => "--data-dir",
        Hint::Deadline => "`judge problem set SLUG --due TIME`",
        Hint::Dialect => "--dialect",
        Hint::Encoding => "--encoding",
        Hint::Language => "--language",
        Hint::Listen => "--listen",
        Hint::ListProblems => "`judge problem list`",
        Hint::ListSubmissions => "`judge history`",
        Hint::ListTests => "`judge test list SLUG`",
        Hint::Nats => "--nats URL",
        Hint::OnBehalf => "--as and --at",
        Hint::Period => "--since and --until",
        Hint::Reason => "--reason",
        Hint::Reference => "`judge problem set SLUG --reference FILE`",
        Hint::RemoveTest => "`judge test remove SLUG NAME`",
        Hint::Replace => "--replace",
        Hint::SamplesOnly => "`judge submit --samples`",
        Hint::SearchAudit => "--stress",
        Hint::SignIn => "`judge login URL`, or JUDGE_TOKEN",
        Hint::SignInLink => "`judge open`",
        Hint::Slug => "--slug",
        Hint::StressSubmission => {
            "`judge submit --samples`, then `judge stress SLUG --submission ID`"
        }
        Hint::TestName => "--name",
        Hint::TimeLimit => "--time-limit",
        Hint::UserFilter => "--user",
        Hint::Unknown => return None,
    })
}
