<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcstream</groupId>
    <artifactId>cdc-stream</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>regression-test</artifactId>
  <description>SQL suites and fault runs through the real server, and the demo.</description>

  <dependencies>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>test-support</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>cdc-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>debezium-peer</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>rocketmq-peer</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Its decoders of Debezium's and Canal's JSON read the feed. -->
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-json</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-core</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-common</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- This and the next are for bin/fault-run and its Doris stand-in. -->
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- bin/demo takes the class path from this file, and the time of the last build from its date. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
              <outputEncoding>UTF-8</outputEncoding>
              <regenerateFile>true</regenerateFile>
            </configuration>
          </execution>
          <execution>
            <!-- The versions that Doris's manual names, for the driver_url suites. -->
            <id>drivers</id>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>mysql</groupId>
                  <artifactId>mysql-connector-java</artifactId>
                  <version>8.0.25</version>
                  <destFileName>old-mysql.jar</destFileName>
                </artifactItem>
                <artifactItem>
                  <groupId>org.postgresql</groupId>
                  <artifactId>postgresql</artifactId>
                  <version>42.5.1</version>
                  <destFileName>old-postgres.jar</destFileName>
                </artifactItem>
              </artifactItems>
              <outputDirectory>${project.build.directory}/drivers</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
