/** Raise this with any change to the tables or to what fills them: older files are then rebuilt. */
export const SCHEMA_VERSION = 1;

export const SCHEMA = `
  CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE sessions (
    -- Never reused, so that nothing of a replaced record can attach to its successor.
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    uuid TEXT NOT NULL,
    source TEXT NOT NULL,
    parent_id TEXT,
    parent_uuid TEXT,
    relation TEXT,
    -- The UUID of the root, shared by all its descendants even after it is deleted.
    lineage TEXT NOT NULL,
    title TEXT,
    model TEXT,
    workspace TEXT,
    repository TEXT,
    branch TEXT,
    origin TEXT,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    messages INTEGER NOT NULL,
    usage TEXT NOT NULL,
    -- How far the record has been read: see Bookmark.
    version TEXT NOT NULL,
    cursor INTEGER NOT NULL,
    last_start INTEGER NOT NULL,
    last_checksum INTEGER NOT NULL,
    checksum INTEGER NOT NULL
  );
  CREATE INDEX sessions_by_time ON sessions (updated_at);
  CREATE INDEX sessions_by_workspace ON sessions (workspace, updated_at);
  CREATE INDEX sessions_by_repository ON sessions (repository, updated_at);
  CREATE INDEX sessions_by_origin ON sessions (origin, repository);
  CREATE INDEX sessions_by_parent ON sessions (parent_id);
  CREATE INDEX sessions_by_lineage ON sessions (lineage, created_at);

  CREATE TABLE state (
    session INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (session, name)
  );
`;
