-- Copies a MySQL table, then follows its inserts and updates. For deletes too, see deletes.sql.
-- The source is source_table (id INT PRIMARY KEY, name VARCHAR(50), age VARCHAR(3)) in source_db.
-- Put in your address and account, then: bin/cdc-stream run examples/mysql.sql

CREATE DATABASE IF NOT EXISTS db1;
USE db1;

CREATE TABLE from_mysql (id INT, name VARCHAR(200), age VARCHAR(12))
UNIQUE KEY (id)
DISTRIBUTED BY HASH (id) BUCKETS 1;

CREATE JOB mysql_cdc_job
ON STREAMING
DO
INSERT INTO db1.from_mysql
SELECT * FROM cdc_stream(
    "type" = "mysql",
    "jdbc_url" = "jdbc:mysql://127.0.0.1:3306",
    "driver_url" = "mysql-connector-java-8.0.25.jar",
    "driver_class" = "com.mysql.cj.jdbc.Driver",
    "user" = "root",
    "password" = "change-me",
    "database" = "source_db",
    "table" = "source_table",
    "offset" = "initial"
);
