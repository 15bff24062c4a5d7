-- Keeps a table equal to a MongoDB collection: inserts, updates and deletes.
-- The source is the collection orders in the database shop, on a replica set. One member is enough.
-- Put in your address and account, then: bin/cdc-stream run examples/mongodb.sql

CREATE DATABASE IF NOT EXISTS db1;
USE db1;

CREATE TABLE from_mongodb (_id VARCHAR(200), status VARCHAR(50), doc JSON)
UNIQUE KEY (_id)
DISTRIBUTED BY HASH (_id) BUCKETS 1;

CREATE JOB mongodb_cdc_job
ON STREAMING
DO
INSERT INTO db1.from_mongodb (_id, status, doc, __DORIS_DELETE_SIGN__)
SELECT _id, json_extract_string(doc, '$.status'), doc, __DORIS_DELETE_SIGN__
FROM cdc_stream(
    "type" = "mongodb",
    "uri" = "mongodb://127.0.0.1:27017/?replicaSet=rs0",
    "user" = "cdc",
    "password" = "change-me",
    "database" = "shop",
    "table" = "orders",
    "offset" = "initial",
    "include_delete_sign" = "true"
);
