-- Lucandra's tables. The first write creates them; to do it yourself, run this in your keyspace:
--
--   CREATE KEYSPACE lucandra WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 3};
--   cqlsh -k lucandra -f schema.cql

CREATE TABLE IF NOT EXISTS lucandra_manifests (
    index_name text PRIMARY KEY,
    version bigint,
    data blob
) WITH compaction = {'class': 'LeveledCompactionStrategy'};

CREATE TABLE IF NOT EXISTS lucandra_rows (
    index_name text,
    segment blob,
    part int,
    field blob,
    term blob,
    chunk int,
    data blob,
    PRIMARY KEY ((index_name, segment, part), field, term, chunk)
);

CREATE TABLE IF NOT EXISTS lucandra_candidates (
    index_name text,
    segment blob,
    stamp bigint,
    PRIMARY KEY (index_name, segment, stamp)
) WITH gc_grace_seconds = 0;
