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
    inbound INTEGER NOT NULL DEFAULT 0,
    likely_kind TEXT,
    attempts INTEGER NOT NULL,
    track TEXT,
    reason TEXT,
    detail TEXT,
    request_url TEXT,
    hops INTEGER NOT NULL,
    target TEXT,
    version TEXT,
    options TEXT,
    referrer TEXT,
    referrer_title TEXT,
    anchor TEXT,
    caption TEXT,
    published TEXT
);
CREATE INDEX queue ON entries (host, priority DESC, inbound DESC, id) WHERE state = 'queued';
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
    sha256 TEXT,
    -- When the record last changed, in seconds since 1970.
    changed_at REAL NOT NULL,
    error_code TEXT,
    error_message TEXT,
    json BLOB NOT NULL
);
CREATE INDEX records_by_entry ON records (entry);
CREATE INDEX records_by_id ON records (id);
CREATE INDEX records_by_content ON records (sha256) WHERE parent IS NULL AND kind != 'html';

-- What is still needed of a resource that --kinds, noindex or a hook left out: its links, or its captions.
CREATE TABLE unlisted (entry INTEGER PRIMARY KEY REFERENCES entries, json BLOB NOT NULL);
