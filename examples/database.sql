-- Keeps every table of a MySQL database equal to its source, and follows new tables and changed columns.
-- Put in your address and account, then: bin/cdc-stream run examples/database.sql

CREATE DATABASE IF NOT EXISTS db1;

CREATE JOB database_job
ON STREAMING
FROM MYSQL (
    "jdbc_url" = "jdbc:mysql://127.0.0.1:3306",
    "driver_url" = "mysql-connector-java-8.0.25.jar",
    "driver_class" = "com.mysql.cj.jdbc.Driver",
    "user" = "root",
    "password" = "change-me",
    "database" = "source_db",
    -- "exclude_tables" = "tmp_*, *_backup",
    "offset" = "initial"
)
TO DATABASE db1 (
    "table.create.properties.replication_num" = "1"
);
