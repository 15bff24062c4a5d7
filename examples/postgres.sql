-- Copies a PostgreSQL table, then follows its inserts and updates. For deletes too, see deletes.sql.
-- The source is source_table (id INT PRIMARY KEY, name VARCHAR(50), age VARCHAR(3)) in source_db.
-- Put in your address and account, then: bin/cdc-stream run examples/postgres.sql

CREATE DATABASE IF NOT EXISTS db1;
USE db1;

CREATE TABLE from_postgres (id INT, name VARCHAR(200), age VARCHAR(12))
UNIQUE KEY (id)
DISTRIBUTED BY HASH (id) BUCKETS 1;

CREATE JOB pg_cdc_job
ON STREAMING
DO
INSERT INTO db1.from_postgres
SELECT * FROM cdc_stream(
    "type" = "postgres",
    "jdbc_url" = "jdbc:postgresql://127.0.0.1:5432/source_db",
    "driver_url" = "postgresql-42.5.1.jar",
    "driver_class" = "org.postgresql.Driver",
    "user" = "postgres",
    "password" = "change-me",
    "database" = "source_db",
    "schema" = "public",
    "table" = "source_table",
    "offset" = "initial"
);
