//! The store's format. Its version is the number of migrations that it has had.

use rusqlite::{Connection, Transaction, TransactionBehavior};

use crate::{Code, Error, Result};

/// A released migration never changes: add another.
pub(crate) const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001.sql"),
    include_str!("migrations/002.sql"),
    include_str!("migrations/003.sql"),
    include_str!("migrations/004.sql"),
    include_str!("migrations/005.sql"),
];

/// Brings an existing store up to date, or declines it without writing.
pub(super) fn upgrade(connection: &Connection, migrations: &[&str]) -> Result<()> {
    match version(connection, migrations)? {
        0 => Err(Error::new(Code::StoreDamaged, "it is not an Elbowroom store")),
        current if current == migrations.len() => Ok(()),
        _ => start(connection, migrations),
    }
}

/// Runs what the database lacks, as one transaction: an upgrade that is killed leaves the old version whole.
pub(super) fn start(connection: &Connection, migrations: &[&str]) -> Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    // Read under the lock, since another process may have just done the work.
    for migration in &migrations[version(connection, migrations)?..] {
        connection.execute_batch(migration)?;
    }
    connection.execute_batch(&format!("PRAGMA user_version = {}", migrations.len()))?;
    Ok(transaction.commit()?)
}

fn version(connection: &Connection, migrations: &[&str]) -> Result<usize> {
    match connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize {
        newer if newer > migrations.len() => {
            Err(Error::new(Code::StoreTooNew, format!("format {newer}; this one reads up to {}", migrations.len())))
        }
        known => Ok(known),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "CREATE TABLE t (a); INSERT INTO t VALUES (7)";
    const SECOND: &str = "ALTER TABLE t ADD COLUMN b DEFAULT 8";

    #[test]
    fn the_items_of_a_first_store_are_counted() {
        let connection = Connection::open_in_memory().unwrap();
        start(&connection, &MIGRATIONS[..1]).unwrap();
        let items = "INSERT INTO items (lane, list, item) VALUES ('done', NULL, '{}'), ('done', NULL, '{}'), ('free', 'a', '{}')";
        connection.execute_batch(items).unwrap();
        upgrade(&connection, MIGRATIONS).unwrap();
        let sql = "SELECT group_concat(concat_ws(':', lane, audience, list, size), ' ') FROM item_counts";
        assert_eq!(connection.query_row(sql, [], |row| row.get(0)), Ok("done:::2 free::a:1".to_owned()));
    }

    #[test]
    fn wildcards_of_the_fourth_format_are_filed_as_new_ones_are() {
        let connection = Connection::open_in_memory().unwrap();
        start(&connection, &MIGRATIONS[..4]).unwrap();
        let typed = ["**/*.ts", "a/*é.c", "a/x*", "a/b", "a/**", "**/x/y", "a/*.{c,h}", "*x[ab]", r"*x\[", "*\"q"];
        let patterns = typed.map(|typed| elbowroom_pattern::Pattern::parse(typed).unwrap());
        for pattern in &patterns {
            let row = [pattern.head(), pattern.encode(), pattern.needle()];
            let claim =
                "INSERT INTO claims (anchor, kind, key, worktree, session, needle) VALUES (?1, '', ?2, '', '', ?3)";
            let fact = "INSERT INTO memos VALUES ('facts-at', ?1, '', 0, json_array(json_array('F', ?3, ?2))) \
                        ON CONFLICT DO UPDATE SET body = json_insert(body, '$[#]', excluded.body -> 0)";
            [claim, fact].iter().for_each(|sql| assert_eq!(connection.execute(sql, row.clone()), Ok(1)));
        }
        upgrade(&connection, MIGRATIONS).unwrap();
        for pattern in &patterns {
            let sql = "SELECT claims.anchor, memos.key FROM claims, memos, json_each(body) \
                       WHERE claims.key = ?1 AND topic = 'facts-on' AND value = json_array('F', ?1)";
            let anchor = crate::filing::anchor_of(pattern);
            assert_eq!(
                connection.query_row(sql, [pattern.encode()], |row| row.try_into()),
                Ok((anchor.clone(), anchor))
            );
        }
    }

    #[test]
    fn a_failed_upgrade_leaves_the_old_version_and_the_next_one_finishes() {
        let connection = Connection::open_in_memory().unwrap();
        start(&connection, &[FIRST]).unwrap();
        upgrade(&connection, &[FIRST, SECOND, "not sql"]).unwrap_err();
        assert_eq!(version(&connection, &[FIRST]), Ok(1));

        upgrade(&connection, &[FIRST, SECOND]).unwrap();
        assert_eq!(connection.query_row("SELECT a + b FROM t", [], |row| row.get(0)), Ok(15));
        assert_eq!(upgrade(&connection, &[FIRST]).unwrap_err().code, Code::StoreTooNew);
    }

    #[test]
    fn so_does_an_upgrade_that_is_killed() {
        const SLOW: &str = "INSERT INTO t (a) WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) \
                            SELECT i FROM n LIMIT 50000000";
        // The process to be killed is this very test, started again.
        if let Some(file) = std::env::var_os("STORE_TO_UPGRADE") {
            return upgrade(&Connection::open(file).unwrap(), &[FIRST, SECOND, SLOW]).unwrap();
        }
        let dir = tempfile::tempdir().unwrap();
        let connection = Connection::open(dir.path().join("db")).unwrap();
        connection.execute_batch("PRAGMA journal_mode = WAL").unwrap();
        start(&connection, &[FIRST]).unwrap();
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let again = again.arg("an_upgrade_that_is_killed").env("STORE_TO_UPGRADE", dir.path().join("db"));
        let mut child = again.stdout(std::process::Stdio::null()).spawn().unwrap();
        while dir.path().join("db-wal").metadata().unwrap().len() < 100_000 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        child.kill().unwrap();
        child.wait().unwrap();

        assert_eq!(version(&connection, &[FIRST]), Ok(1));
        upgrade(&connection, &[FIRST, SECOND]).unwrap();
        assert_eq!(connection.query_row("SELECT sum(a + b) FROM t", [], |row| row.get(0)), Ok(15));
    }
}
