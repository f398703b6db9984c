CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The seeds and local paths that the folder is filled from. `StoredSource` explains the columns.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    address TEXT NOT NULL UNIQUE,
    options TEXT NOT NULL,
    turn INTEGER NOT NULL,
    scope TEXT,
    is_active INTEGER NOT NULL DEFAULT 0,
    is_refreshing INTEGER NOT NULL DEFAULT 0,
    is_removed INTEGER NOT NULL DEFAULT 0
);

-- The rows of each source that is a file of seeds. `SeedRows` explains them.
CREATE TABLE seed_rows (
    number INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources,
    url TEXT NOT NULL,
    is_guess INTEGER NOT NULL,
    cells TEXT,
    is_late INTEGER NOT NULL
);
CREATE INDEX seed_rows_by_url ON seed_rows (url);
CREATE INDEX seed_rows_by_source ON seed_rows (source);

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
    reading TEXT,
    visited INTEGER NOT NULL DEFAULT 0,
    steady_url TEXT,
    fingerprint TEXT,
    capture TEXT,
    is_warc INTEGER NOT NULL DEFAULT 0,
    needs_rendering INTEGER NOT NULL DEFAULT 0,
    guessed INTEGER NOT NULL DEFAULT 0,
    embedded_as TEXT,
    noindex INTEGER NOT NULL DEFAULT 0,
    chain_length REAL NOT NULL DEFAULT 0,
    chain_start INTEGER,
    source INTEGER REFERENCES sources,
    checked_in INTEGER REFERENCES runs,
    is_moved INTEGER NOT NULL DEFAULT 0,
    cursor TEXT,
    signals TEXT,
    referrer TEXT,
    referrer_title TEXT,
    anchor TEXT,
    caption TEXT,
    published TEXT,
    description TEXT
);
CREATE INDEX queue ON entries (host, priority DESC, inbound DESC, id) WHERE state = 'queued';
CREATE INDEX parked ON entries (source) WHERE state = 'parked';
CREATE INDEX skips ON entries (reason, host) WHERE state = 'skipped';
CREATE INDEX cuts ON entries (chain_start) WHERE reason = 'trap';
CREATE INDEX tracks ON entries (track) WHERE track IS NOT NULL;
CREATE INDEX redirects ON entries (target) WHERE target IS NOT NULL;
CREATE INDEX steady_urls ON entries (steady_url) WHERE steady_url IS NOT NULL;

-- What a reader found: an entry's own record, and those of its children. `StoredRecord` explains the columns.
CREATE TABLE records (
    position INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    id TEXT NOT NULL UNIQUE,
    parent TEXT,
    source TEXT NOT NULL,
    -- Empty for a local file.
    host TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    size INTEGER,
    sha256 TEXT,
    gone INTEGER NOT NULL DEFAULT 0,
    dropped INTEGER NOT NULL DEFAULT 0,
    hook TEXT NOT NULL DEFAULT '',
    -- In seconds since 1970: when its content last changed, and when anything that can be searched for did.
    changed_at REAL NOT NULL,
    revised_at REAL NOT NULL,
    seen_at REAL NOT NULL,
    error_code TEXT,
    error_message TEXT,
    edited TEXT,
    json BLOB NOT NULL
);
CREATE INDEX records_by_entry ON records (entry, dropped, position, gone, parent, id);
-- It has all that is counted, so that counting reads no record.
CREATE INDEX census ON records (kind, status, host, error_code, gone, parent, size);
CREATE INDEX records_by_parent ON records (parent) WHERE parent IS NOT NULL;
CREATE INDEX records_by_content ON records (sha256) WHERE kind != 'html';

-- What others have added to a record, each a `Layer`.
CREATE TABLE layers (record TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (record, name));
CREATE INDEX duplicates ON layers (json_extract(json, '$.duplicate_of')) WHERE name = 'Analysis';

-- What a record was before it changed: the whole of it as users saw it, in compressed JSON.
CREATE TABLE versions (
    number INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    record TEXT NOT NULL,
    seen_at REAL NOT NULL,
    replaced_at REAL NOT NULL,
    hook TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX versions_by_record ON versions (record);

-- The entries whose records stand although a wall answers for them, or their disk is away. `Outage` explains them.
CREATE TABLE outages (entry INTEGER PRIMARY KEY REFERENCES entries, since REAL NOT NULL, answer TEXT);

-- The local folders in which files have been found. `Directories` explains them.
CREATE TABLE directories (url TEXT PRIMARY KEY, inode TEXT NOT NULL, is_mount INTEGER NOT NULL) WITHOUT ROWID;

-- The names of the files under assets/ that each record needs. A version goes by "ID@NUMBER".
CREATE TABLE asset_uses (record TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (record, name)) WITHOUT ROWID;
CREATE INDEX asset_uses_by_name ON asset_uses (name);

-- What the crawl still needs of a resource, where --kinds, noindex or a hook kept it from the record: links, captions.
CREATE TABLE unlisted (entry INTEGER PRIMARY KEY REFERENCES entries, json BLOB NOT NULL);

-- A run that is stopped and resumed is one row.
CREATE TABLE runs (id INTEGER PRIMARY KEY, began_at REAL NOT NULL, ended_at REAL, state TEXT NOT NULL, cause TEXT);

CREATE TABLE changes (
    run INTEGER NOT NULL REFERENCES runs,
    record TEXT NOT NULL,
    change TEXT NOT NULL,
    at REAL NOT NULL,
    -- For a record that format 2 erased: enough of it to tell what it was.
    remains BLOB,
    PRIMARY KEY (run, record)
) WITHOUT ROWID;

-- The pages with scripts that were not rendered. `Unrendered` explains them.
CREATE TABLE unrendered (host TEXT NOT NULL, url TEXT NOT NULL, names TEXT NOT NULL, PRIMARY KEY (host, url));

-- The opt-outs in each origin's robots.txt and tdmrep.json, as `SiteSignals`.
CREATE TABLE site_signals (origin TEXT PRIMARY KEY, json BLOB NOT NULL) WITHOUT ROWID;

-- Where in the WARCs each payload lies.
CREATE TABLE payloads (digest TEXT PRIMARY KEY, capture BLOB NOT NULL) WITHOUT ROWID;

-- What a crawl has learnt about families of URLs. `Families` explains them.
CREATE TABLE families (
    name TEXT PRIMARY KEY,
    pages INTEGER NOT NULL,
    fresh INTEGER NOT NULL,
    dull INTEGER NOT NULL,
    endless INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE chains (start INTEGER PRIMARY KEY, credit REAL NOT NULL, endless INTEGER NOT NULL);
CREATE TABLE family_marks (digest INTEGER PRIMARY KEY);

-- The URLs of each item of a catalogue. `Listed` explains them.
CREATE TABLE listed (
    listing INTEGER NOT NULL,
    item TEXT NOT NULL,
    url TEXT NOT NULL,
    is_deleted INTEGER NOT NULL,
    PRIMARY KEY (listing, item, url)
) WITHOUT ROWID;
CREATE INDEX listed_by_url ON listed (url);

-- What --embed made of each passage and picture. `Vectors` explains them.
CREATE TABLE vectors (
    number INTEGER PRIMARY KEY,
    record TEXT NOT NULL,
    key BLOB NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE UNIQUE INDEX vectors_by_record ON vectors (record, key);
CREATE INDEX vectors_by_key ON vectors (model, key);
