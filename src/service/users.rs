//! Adding and changing users, and reading the log of changes.

use std::collections::HashMap;

use anyhow::Result;

use super::access::token_hash;
use super::files::Body;
use super::{Instructor, Reporter, Service, Staff};
use crate::model::api::{self, UserSettings};
use crate::model::{Hash, Profile, Role, class_list, names, refuse, text};
use crate::store::User;

impl Service {
    pub async fn users(&self, _: &Staff) -> Result<Vec<api::User>> {
        Ok(self
            .store
            .users()
            .await?
            .into_iter()
            .map(|user| api::User { profile: user.profile, token: None })
            .collect())
    }

    pub async fn profile(&self, _: &Staff, name: &str) -> Result<Profile> {
        Ok(self.find_user(name).await?.profile)
    }

    pub async fn add_user(&self, by: &Instructor, request: api::AddUser) -> Result<api::User> {
        let _editing = self.user_editor.lock().await;
        let profile = apply(Profile::new(&request.name, Role::default()), request.settings);
        profile.check()?;
        if let Some(User { profile: Profile { name, .. }, .. }) =
            self.store.user(&profile.name).await?
        {
            refuse!(Conflict: "there is already a user {name}; `judge user token {name}` gives them a new token");
        }
        let (token, hash) = new_token()?;
        let deed = by.did("user add", &profile.name, profile.role.name());
        self.store.save_users(&[(profile.clone(), Some(hash))], &deed).await?;
        Ok(api::User { profile, token: Some(token) })
    }

    /// The old token stops working at once.
    pub async fn replace_token(&self, by: &Instructor, name: &str) -> Result<api::User> {
        let _editing = self.user_editor.lock().await;
        let (profile, (token, hash)) = (self.find_user(name).await?.profile, new_token()?);
        self.store
            .save_users(&[(profile.clone(), Some(hash))], &by.did("user token", &profile.name, ""))
            .await?;
        Ok(api::User { profile, token: Some(token) })
    }

    pub async fn set_user(
        &self,
        by: &Instructor,
        name: &str,
        settings: UserSettings,
    ) -> Result<api::User> {
        let _editing = self.user_editor.lock().await;
        let old = self.find_user(name).await?;
        let profile = apply(old.profile.clone(), settings);
        if old.id != self.owner.id {
            profile.check()?;
        } else if !profile.enabled || profile.role != Role::Instructor {
            refuse!(
                "the daemon runs as {name}, who can read its files and so is always an instructor"
            );
        }
        if profile != old.profile {
            let deed = by.did("user set", &profile.name, super::changes(&old.profile, &profile)?);
            self.store.save_users(&[(profile.clone(), None)], &deed).await?;
        }
        Ok(api::User { profile, token: None })
    }

    /// Adds those in a class list who are new, and brings the others' details up to date. Nobody's
    /// role or token changes, and nobody is removed. Returns everyone in the list.
    pub async fn import_users(
        &self,
        by: &Instructor,
        list: impl Body,
        report: &Reporter,
    ) -> Result<Vec<api::User>> {
        let list = self.receive(list, class_list::MAX_BYTES).await?;
        let people = self
            .with_cache(move |cache| Ok(class_list::read(&cache.head(list, list.size)?)?))
            .await?;
        let _editing = self.user_editor.lock().await;
        let users = self.store.users().await?;
        let by_name: HashMap<_, _> =
            users.iter().map(|user| (user.profile.name.to_lowercase(), &user.profile)).collect();
        let by_id: HashMap<_, _> = users
            .iter()
            .filter_map(|user| Some((user.profile.student_id.as_ref()?, &user.profile)))
            .collect();
        let (mut listed, mut changed) = (Vec::new(), Vec::new());
        for person in people {
            // A name that is made from an email changes with it.
            let renamed = person
                .student_id
                .as_ref()
                .and_then(|id| by_id.get(id))
                .filter(|old| !old.contradicts(&person));
            let Some(&old) = by_name.get(&person.name.to_lowercase()).or(renamed) else {
                let (token, hash) = new_token()?;
                changed.push((person.clone(), Some(hash)));
                listed.push(api::User { profile: person, token: Some(token) });
                continue;
            };
            if old.contradicts(&person) {
                let who = |it: &Profile| {
                    text::some_of([&it.full_name, &it.email, &it.student_id].into_iter().flatten())
                };
                refuse!(
                    Conflict: "the user {} is {}, but the list has {}; give the newcomer another name in a \
                                 `username` column, or correct the user with `judge user set`",
                    old.name, who(old), who(&person)
                );
            }
            let Profile { full_name, email, student_id, .. } = person;
            let profile = apply(
                old.clone(),
                UserSettings { full_name, email, student_id, ..UserSettings::default() },
            );
            changed.extend((profile != *old).then(|| (profile.clone(), None)));
            listed.push(api::User { profile, token: None });
        }
        let added = changed.iter().filter(|(_, token)| token.is_some()).count();
        let tally = format!(
            "{added} new, {} updated, {} unchanged",
            changed.len() - added,
            listed.len() - changed.len()
        );
        if !changed.is_empty() {
            let names = text::some_of(changed.iter().map(|(profile, _)| &profile.name));
            self.store.save_users(&changed, &by.did("user import", &names, &tally)).await?;
        }
        report.note(tally);
        Ok(listed)
    }

    pub async fn log(&self, _: &Staff, query: api::LogQuery) -> Result<Vec<api::LogEntry>> {
        self.store.log(query.before, super::page_size(query.limit)?).await
    }

    pub(super) async fn find_user(&self, name: &str) -> Result<User> {
        if let Some(user) = self.store.user(name).await? {
            return Ok(user);
        }
        let all = self.store.users().await?;
        let hint = names::did_you_mean(
            name,
            all.iter().map(|user| &*user.profile.name),
            "`judge user list` shows them all",
        );
        refuse!(NotFound: "there is no user `{}`; {hint}", text::cut(name, 100))
    }
}

fn apply(old: Profile, settings: UserSettings) -> Profile {
    let detail = |new: Option<String>, old| new.or(old).filter(|detail| !detail.is_empty());
    Profile {
        name: old.name,
        role: settings.role.unwrap_or(old.role),
        enabled: settings.enabled.unwrap_or(old.enabled),
        full_name: detail(settings.full_name, old.full_name),
        email: detail(settings.email, old.email),
        student_id: detail(settings.student_id, old.student_id),
    }
}

/// A token of 160 random bits, and its hash. The prefix lets scanners for leaked secrets know it.
pub(super) fn new_token() -> Result<(String, Hash)> {
    let token = format!("judge_{}", names::random()?);
    let hash = token_hash(&token);
    Ok((token, hash))
}
