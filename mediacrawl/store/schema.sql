CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The frontier: every URL and file ever met. `Entry` explains the columns.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    role TEXT NOT NULL,
    depth INTEGER NOT NULL,
    state TEXT NOT NULL,
    priority REAL NOT NULL,
    attempts INTEGER NOT NULL,
    track TEXT,
    reason TEXT,
    detail TEXT,
    request_url TEXT,
    hops INTEGER NOT NULL,
    target TEXT,
    version TEXT,
    referrer TEXT,
    referrer_title TEXT,
    anchor TEXT,
    caption TEXT,
    published TEXT
);
CREATE INDEX queue ON entries (host, priority DESC, id) WHERE state = 'queued';
CREATE INDEX skips ON entries (reason, host) WHERE state = 'skipped';
CREATE INDEX tracks ON entries (track) WHERE track IS NOT NULL;
CREATE INDEX redirects ON entries (target) WHERE target IS NOT NULL;

-- An entry's own record and those of its children, each as the JSON that goes into records.jsonl.
CREATE TABLE records (
    position INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    id TEXT NOT NULL,
    parent TEXT,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    size INTEGER,
    error_code TEXT,
    error_message TEXT,
    json BLOB NOT NULL
);
CREATE INDEX records_by_entry ON records (entry);

-- Caption tracks, as records, for the videos that name them. They are here even if --kinds leaves them out.
CREATE TABLE captions (entry INTEGER PRIMARY KEY REFERENCES entries, json BLOB NOT NULL);
