import { accessSync, closeSync, constants, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { SqliteDialect, type SqliteStatement } from "kysely";
import Database from "libsql";
import { LRUCache } from "lru-cache";
import { codeOf, messageOf, Problem } from "@/lib/errors/problem";
import type { Driver } from "./driver";

export const STORE_FILE = "cachescope.db";

/** libsql aborts the process on a boolean. */
function bindable(value: unknown): unknown {
  return typeof value === "boolean" ? Number(value) : (value ?? null);
}

function prepare(database: Database.Database, text: string): SqliteStatement {
  const statement = database.prepare(text);
  return {
    reader: statement.reader,
    all: (values) => statement.all(values.map(bindable)),
    run: (values) => statement.run(values.map(bindable)),
    iterate: (values) => statement.iterate(values.map(bindable)),
  };
}

/** Holds a lock that the system releases however the process ends. */
function lockDirectory(dataDir: string): Database.Database {
  const lock = new Database(join(dataDir, "cachescope.lock"));
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
    return lock;
  } catch (error) {
    lock.close();
    if (codeOf(error) !== "SQLITE_BUSY") throw error;
    throw new Problem(
      "refused",
      `Another Cachescope is already using the data directory ${dataDir}; stop it or choose another with --data-dir.`,
    );
  }
}

/**
 * With `exclusive` off, it opens beside a running Cachescope: for commands that do one thing and leave.
 * Not `node:sqlite`, which spends eight bytes on every whole REAL and so makes history up to 2.5 times as large.
 */
export function openSqlite(dataDir: string, exclusive: boolean): Driver {
  const file = join(dataDir, STORE_FILE);
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
    closeSync(openSync(file, "a", 0o600));
  } catch (error) {
    throw new Problem(
      "invalid",
      `The data directory ${dataDir} is not writable (${codeOf(error)}); choose another with --data-dir.`,
    );
  }

  const lock = exclusive ? lockDirectory(dataDir) : undefined;
  function unlock(): void {
    lock?.exec("rollback");
    lock?.close();
  }
  const database = new Database(file);
  try {
    database.exec(
      "pragma busy_timeout = 2000; pragma journal_mode = wal; pragma synchronous = normal; pragma journal_size_limit = 8000000",
    );
  } catch (error) {
    unlock();
    throw new Problem("invalid", `The store ${file} cannot be opened: ${messageOf(error)}.`);
  }

  const statements = new LRUCache<string, SqliteStatement>({ max: 500, memoMethod: (text) => prepare(database, text) });
  const control = (text: string): SqliteStatement => ({
    reader: false,
    all: () => [],
    iterate: () => [].values(),
    run() {
      // After a full disk SQLite has rolled back already, and a second rollback would hide the cause.
      if (text !== "rollback" || database.inTransaction) database.exec(text === "begin" ? "begin immediate" : text);
      return { changes: 0, lastInsertRowid: 0 };
    },
  });
  return {
    name: "sqlite",
    dialect: new SqliteDialect({
      database: {
        prepare: (text) => (/^(begin|commit|rollback)$/.test(text) ? control(text) : statements.memo(text)),
        close() {
          statements.clear();
          database.exec("pragma wal_checkpoint(truncate)");
          database.close();
        },
      },
    }),
    close: unlock,
  };
}
