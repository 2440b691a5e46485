//! The people who submit.

use anyhow::Result;

use super::Store;

#[derive(Clone, Debug)]
pub struct User {
    pub id: i64,
    pub name: String,
}

impl Store {
    pub async fn user(&self, name: &str) -> Result<Option<User>> {
        let query = sqlx::query_as("SELECT id, name FROM users WHERE name = ?").bind(name);
        Ok(query.fetch_optional(&self.readers).await?.map(|(id, name)| User { id, name }))
    }

    pub async fn user_names(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT name FROM users").fetch_all(&self.readers).await?)
    }

    /// The user of this name, who is added if there is none.
    pub async fn ensure_user(&self, name: &str) -> Result<User> {
        if let Some(user) = self.user(name).await? {
            return Ok(user);
        }
        let added = sqlx::query("INSERT INTO users (name) VALUES (?)").bind(name);
        Ok(User { id: added.execute(&self.writer).await?.last_insert_rowid(), name: name.into() })
    }
}
