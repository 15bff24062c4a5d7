-- Follows deletes and changes of key as well, so that the target stays equal to the source.
-- The source is source_table (id INT PRIMARY KEY, name VARCHAR(50), age VARCHAR(3)) in source_db.
-- Put in your address and account, then: bin/cdc-stream run examples/deletes.sql

CREATE DATABASE IF NOT EXISTS db1;
USE db1;

CREATE TABLE with_deletes (id INT, name VARCHAR(200))
UNIQUE KEY (id)
DISTRIBUTED BY HASH (id) BUCKETS 1;

CREATE JOB mysql_cdc_delete_job
ON STREAMING
DO
INSERT INTO db1.with_deletes (id, name, __DORIS_DELETE_SIGN__)
SELECT id, name, __DORIS_DELETE_SIGN__
FROM cdc_stream(
    "type" = "mysql",
    "jdbc_url" = "jdbc:mysql://127.0.0.1:3306",
    "driver_url" = "mysql-connector-java-8.0.25.jar",
    "driver_class" = "com.mysql.cj.jdbc.Driver",
    "user" = "root",
    "password" = "change-me",
    "database" = "source_db",
    "table" = "source_table",
    "offset" = "initial",
    "include_delete_sign" = "true"
);
