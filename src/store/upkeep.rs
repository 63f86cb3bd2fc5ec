//! The database as a whole: its format, and copies of it.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteConnection};
use sqlx::{ConnectOptions, Connection, SqlStr, SqlitePool};

use super::{Result, StoreError};
use crate::threads::unblock;

/// Long enough to wait out a large import.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_mins(2);

/// A released migration is never edited: sqlx refuses a database whose checksums differ.
pub(super) const MIGRATIONS: &[(&str, &str)] = &[
    (
        "campaigns",
        include_str!("../../migrations/0001_campaigns.sql"),
    ),
    ("runs", include_str!("../../migrations/0002_runs.sql")),
];

/// Refuses a newer database without writing to it, and copies an older one before it is migrated.
pub(super) async fn before_migrating(path: &Path, latest: usize) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let mut database = read_only(path).await?;
    let format = format_of(&mut database).await? as usize;
    let backup = path.with_extension(format!("format-{format}.db"));
    if format > latest {
        return Err(StoreError::Newer(path.to_owned()));
    } else if (1..latest).contains(&format) {
        copy(&mut database, &backup).await?;
        tracing::warn!(
            "upgrading the database; the old one is kept as {}",
            backup.display()
        );
    }
    Ok(database.close().await?)
}

/// Keeps other processes from making or upgrading the database at the same time.
pub(super) async fn lock_for_upgrade(path: &Path) -> Result<File> {
    let path = path.with_extension("upgrade-lock");
    unblock(move || {
        let file = File::create(&path).and_then(|file| file.lock().map(|()| file));
        file.map_err(|cause| StoreError::Copy { path, cause })
    })
    .await
}

pub(super) async fn format_at(path: &Path) -> Result<usize> {
    Ok(format_of(&mut read_only(path).await?).await? as usize)
}

async fn read_only(path: &Path) -> Result<SqliteConnection> {
    let options = SqliteConnectOptions::new().filename(path).read_only(true);
    Ok(options.busy_timeout(BUSY_TIMEOUT).connect().await?)
}

async fn format_of(database: &mut SqliteConnection) -> Result<u32> {
    let is_migrated =
        sqlx::query_scalar("SELECT count(*) FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if !is_migrated.fetch_one(&mut *database).await? {
        return Ok(0);
    }
    let format = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations");
    Ok(format.fetch_one(database).await?)
}

pub(super) async fn migrate(
    pool: &SqlitePool,
    migrations: &[(&'static str, &'static str)],
) -> Result<()> {
    let migrations = (1..).zip(migrations).map(|(version, &(name, sql))| {
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            SqlStr::from_static(sql),
            false,
        )
    });
    let migrated = Migrator::with_migrations(migrations.collect())
        .run(pool)
        .await;
    Ok(migrated.map_err(sqlx::Error::from)?)
}

/// The copy is of one moment, appears whole or not at all, and only its owner can read it.
pub(super) async fn copy(database: &mut SqliteConnection, to: &Path) -> Result<()> {
    let failed = |cause| StoreError::Copy {
        path: to.to_owned(),
        cause,
    };
    let draft = tempfile::NamedTempFile::new_in(to.parent().unwrap_or(to)).map_err(failed)?;
    let query = sqlx::query("VACUUM INTO ?").bind(draft.path().to_string_lossy().into_owned());
    query.execute(database).await?;
    draft.as_file().sync_all().map_err(failed)?;
    draft
        .persist(to)
        .map(drop)
        .map_err(|error| failed(error.error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;

    const NEWER: &[(&str, &str)] = &[MIGRATIONS[0], ("later", "CREATE TABLE later (x);")];

    #[tokio::test]
    async fn an_upgrade_leaves_a_copy_that_the_old_version_opens_and_a_database_that_it_leaves_alone()
     {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kleetune.db");
        Store::open_with(&path, &MIGRATIONS[..1])
            .await
            .unwrap()
            .close()
            .await;

        Store::open_with(&path, NEWER).await.unwrap().close().await;

        let upgraded = std::fs::read(&path).unwrap();
        let refused = Store::open_with(&path, &MIGRATIONS[..1]).await;
        assert!(matches!(refused, Err(StoreError::Newer(_))));
        assert!(std::fs::read(&path).unwrap() == upgraded);
        let copy = folder.path().join("kleetune.format-1.db");
        assert!(copy.exists());
        Store::open_with(&copy, &MIGRATIONS[..1])
            .await
            .unwrap()
            .ping()
            .await
            .unwrap();
    }
}
