//! Accounts. A token is kept only as its hash.

use anyhow::Result;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::{Deed, Store};
use crate::model::{Hash, Profile};

#[derive(Clone, Debug)]
pub struct User {
    pub id: i64,
    pub profile: Profile,
}

impl Store {
    pub async fn user(&self, name: &str) -> Result<Option<User>> {
        let query = sqlx::query("SELECT * FROM users WHERE name = ?").bind(name);
        query.fetch_optional(&self.readers).await?.as_ref().map(user).transpose()
    }

    pub async fn user_with_token(&self, token: Hash) -> Result<Option<User>> {
        let query = sqlx::query("SELECT * FROM users WHERE token_hash = ?").bind(token.as_bytes());
        query.fetch_optional(&self.readers).await?.as_ref().map(user).transpose()
    }

    /// By name.
    pub async fn users(&self) -> Result<Vec<User>> {
        sqlx::query("SELECT * FROM users ORDER BY name")
            .fetch_all(&self.readers)
            .await?
            .iter()
            .map(user)
            .collect()
    }

    /// Makes sure that there is an instructor of this name.
    pub async fn ensure_instructor(&self, name: &str) -> Result<User> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query(
            "INSERT INTO users (name, role, enabled) VALUES (?, 'instructor', TRUE)
             ON CONFLICT (name) DO UPDATE SET role = 'instructor', enabled = TRUE RETURNING *",
        );
        let instructor = user(&query.bind(name).fetch_one(&mut *transaction).await?)?;
        transaction.commit().await?;
        Ok(instructor)
    }

    /// Adds or updates users, all or none. One with no new token keeps the old.
    pub async fn save_users(&self, users: &[(Profile, Option<Hash>)], deed: &Deed) -> Result<()> {
        let mut transaction = self.begin().await?;
        for (profile, token) in users {
            sqlx::query(
                "INSERT INTO users (name, role, enabled, full_name, email, student_id, token_hash)
                 VALUES (?, ?, ?, ?, ?, ?, ?)
                 ON CONFLICT (name) DO UPDATE SET role = excluded.role, enabled = excluded.enabled,
                     full_name = excluded.full_name, email = excluded.email,
                     student_id = excluded.student_id,
                     token_hash = coalesce(excluded.token_hash, token_hash)",
            )
            .bind(&profile.name)
            .bind(profile.role.name())
            .bind(profile.enabled)
            .bind(&profile.full_name)
            .bind(&profile.email)
            .bind(&profile.student_id)
            .bind(token.as_ref().map(Hash::as_bytes))
            .execute(&mut *transaction)
            .await?;
        }
        deed.commit(transaction).await
    }
}

pub(super) fn user(row: &SqliteRow) -> Result<User> {
    let profile = Profile {
        name: row.try_get("name")?,
        role: row.try_get::<&str, _>("role")?.parse()?,
        enabled: row.try_get("enabled")?,
        full_name: row.try_get("full_name")?,
        email: row.try_get("email")?,
        student_id: row.try_get("student_id")?,
    };
    Ok(User { id: row.try_get("id")?, profile })
}
