-- A frontier as format 1 wrote it.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE bookings (name TEXT PRIMARY KEY, ends_at REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE entries (
        id INTEGER PRIMARY KEY, queue INTEGER NOT NULL, key INTEGER NOT NULL, due REAL NOT NULL DEFAULT 0,
        url TEXT, depth INTEGER, flags INTEGER, hops INTEGER, attempts INTEGER, band INTEGER,
        stratum TEXT, body TEXT);
INSERT INTO "entries" VALUES(2,1,-4408577547361443616,1.17987495663515243532e+10,'http://a.pt/1',0,0,0,0,8,'surface','');
INSERT INTO "entries" VALUES(3,1,-3022490252537857344,0.0,'http://a.pt/2',0,0,0,0,8,'surface','');
INSERT INTO "entries" VALUES(4,1,-7915325496405074927,0.0,'http://a.pt/doubted',0,2,0,0,8,'surface','');
INSERT INTO "entries" VALUES(5,2,-4189074244861598976,0.0,'http://b.pt/0',0,0,0,0,8,'surface','');
CREATE TABLE generations (census TEXT PRIMARY KEY, generation INTEGER NOT NULL);
INSERT INTO "generations" VALUES('census',7);
CREATE TABLE hosts (
        host TEXT PRIMARY KEY, worker TEXT, rested_at REAL NOT NULL DEFAULT 0, inherited INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID;
INSERT INTO "hosts" VALUES('a.pt','killed',0.0,0);
CREATE TABLE queues (
        id INTEGER PRIMARY KEY, census TEXT NOT NULL, host TEXT NOT NULL, bucket INTEGER NOT NULL,
        size INTEGER NOT NULL DEFAULT 0, pause REAL NOT NULL DEFAULT 0, wake REAL NOT NULL DEFAULT 0);
INSERT INTO "queues" VALUES(1,'census','a.pt',291,3,1.00000000179874956802e+18,1.00000000179874956802e+18);
INSERT INTO "queues" VALUES(2,'other','b.pt',13,1,0.0,0.0);
CREATE TABLE seen (queue INTEGER, key INTEGER, PRIMARY KEY (queue, key)) WITHOUT ROWID;
INSERT INTO "seen" VALUES(1,-4408577547361443616);
INSERT INTO "seen" VALUES(1,-3022490252537857344);
INSERT INTO "seen" VALUES(1,2118726050931268310);
INSERT INTO "seen" VALUES(2,-4189074244861598976);
CREATE TABLE workers (id TEXT PRIMARY KEY, census TEXT, seconds REAL, deadline REAL, about TEXT);
INSERT INTO "workers" VALUES('killed','census',1.0,1.79874956735112762453e+09,'{}');
CREATE UNIQUE INDEX queues_identity ON queues (census, host);
CREATE INDEX queues_turn ON queues (census, wake, size DESC, bucket) WHERE size > 0;
CREATE INDEX queues_size ON queues (census, size) WHERE size > 0;
CREATE UNIQUE INDEX entries_identity ON entries (queue, key);
CREATE INDEX entries_turn ON entries (queue, due, band, depth);
CREATE TRIGGER entry_done AFTER DELETE ON entries BEGIN
        UPDATE queues SET size = size - 1, wake = max(pause, coalesce((SELECT min(due) FROM entries WHERE queue = queues.id), 0)) WHERE id = old.queue; END;
CREATE TRIGGER entry_deferred AFTER UPDATE OF due ON entries WHEN new.due > 0 BEGIN
        UPDATE queues SET wake = max(pause, coalesce((SELECT min(due) FROM entries WHERE queue = queues.id), 0)) WHERE id = new.queue; END;
CREATE INDEX hosts_held ON hosts (worker) WHERE worker IS NOT NULL;
CREATE INDEX hosts_resting ON hosts (rested_at) WHERE worker IS NULL AND NOT inherited;
CREATE INDEX bookings_end ON bookings (ends_at);
COMMIT;
