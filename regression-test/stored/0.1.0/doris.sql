CREATE DATABASE mysql;
USE mysql;
CREATE TABLE `live` (
  `id` INT NULL,
  `note` VARCHAR(20) NULL,
  `price` DECIMAL(8, 2) NULL,
  `sold` DATETIME(3) NULL
) ENGINE=OLAP
UNIQUE KEY(`id`)
DISTRIBUTED BY HASH(`id`) BUCKETS 1
PROPERTIES (
"replication_allocation" = "tag.location.default: 1",
"enable_unique_key_merge_on_write" = "true",
"light_schema_change" = "true"
);
CREATE TABLE `db_a` (
  `id` INT NOT NULL,
  `note` VARCHAR(160) NULL,
  `price` DECIMAL(8, 2) NULL,
  `sold` DATETIME(3) NULL
) ENGINE=OLAP
UNIQUE KEY(`id`)
DISTRIBUTED BY HASH(`id`) BUCKETS AUTO
PROPERTIES (
"replication_allocation" = "tag.location.default: 1",
"enable_unique_key_merge_on_write" = "true",
"light_schema_change" = "true"
);
CREATE TABLE `db_b` (
  `id` INT NOT NULL,
  `note` VARCHAR(160) NULL,
  `price` DECIMAL(8, 2) NULL,
  `sold` DATETIME(3) NULL,
  `added` INT NULL
) ENGINE=OLAP
UNIQUE KEY(`id`)
DISTRIBUTED BY HASH(`id`) BUCKETS AUTO
PROPERTIES (
"replication_allocation" = "tag.location.default: 1",
"enable_unique_key_merge_on_write" = "true",
"light_schema_change" = "true"
);
CREATE DATABASE postgres;
USE postgres;
CREATE TABLE `live` (
  `id` INT NULL,
  `note` VARCHAR(20) NULL,
  `price` DECIMAL(8, 2) NULL,
  `sold` DATETIME(3) NULL
) ENGINE=OLAP
UNIQUE KEY(`id`)
DISTRIBUTED BY HASH(`id`) BUCKETS 1
PROPERTIES (
"replication_allocation" = "tag.location.default: 1",
"enable_unique_key_merge_on_write" = "true",
"light_schema_change" = "true"
);
CREATE TABLE `db_a` (
  `id` INT NOT NULL,
  `note` TEXT NULL,
  `price` DECIMAL(8, 2) NULL,
  `sold` DATETIME(3) NULL
) ENGINE=OLAP
UNIQUE KEY(`id`)
DISTRIBUTED BY HASH(`id`) BUCKETS AUTO
PROPERTIES (
"replication_allocation" = "tag.location.default: 1",
"enable_unique_key_merge_on_write" = "true",
"light_schema_change" = "true"
);
CREATE TABLE `db_b` (
  `id` INT NOT NULL,
  `note` TEXT NULL,
  `price` DECIMAL(8, 2) NULL,
  `sold` DATETIME(3) NULL,
  `added` INT NULL
) ENGINE=OLAP
UNIQUE KEY(`id`)
DISTRIBUTED BY HASH(`id`) BUCKETS AUTO
PROPERTIES (
"replication_allocation" = "tag.location.default: 1",
"enable_unique_key_merge_on_write" = "true",
"light_schema_change" = "true"
);
