-- Publishes every row of a MySQL database to a RocketMQ topic, and then every change. FeedConsumer.java reads them.
-- Put in your addresses and account, then: bin/cdc-stream run examples/rocketmq.sql

CREATE JOB shop_feed
ON STREAMING
FROM MYSQL (
    "jdbc_url" = "jdbc:mysql://127.0.0.1:3306",
    "driver_url" = "mysql-connector-java-8.0.25.jar",
    "driver_class" = "com.mysql.cj.jdbc.Driver",
    "user" = "root",
    "password" = "change-me",
    "database" = "source_db",
    "offset" = "initial"
)
TO ROCKETMQ (
    "name_server" = "127.0.0.1:9876",
    "topic" = "shop_changes"
);
