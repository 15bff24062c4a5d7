<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcstream</groupId>
    <artifactId>cdc-stream</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>benchmarks</artifactId>
  <description>Measures the product beside Flink CDC, Debezium and bare driver loops.</description>

  <dependencies>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>test-support</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>regression-test</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>cdc-reader</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>debezium-peer</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>flink-peer</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.cdcstream</groupId>
      <artifactId>rocketmq-peer</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
    </dependency>
    <dependency>
      <!-- pgjdbc's classes carry these annotations, and the compiler warns if it cannot read them. -->
      <groupId>org.checkerframework</groupId>
      <artifactId>checker-qual</artifactId>
      <version>3.55.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.core5</groupId>
      <artifactId>httpcore5</artifactId>
      <version>5.5.1</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- bin/benchmark takes the class path from this file, and the time of the last build from its date. -->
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
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
