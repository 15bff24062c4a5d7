<?xml version="1.0" encoding="UTF-8"?>
<!-- Only the entry classes are where Doris's class loader looks. All else lies under engine/, for EngineLoader. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>udtf</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>io/cdcstream/udtf/*.class</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>engine</outputDirectory>
      <excludes>
        <exclude>io/cdcstream/udtf/*.class</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <!-- Names a silent logger, or SLF4J would complain on the backend's standard error in every query. -->
      <directory>src/assembly/services</directory>
      <outputDirectory>engine/META-INF/services</outputDirectory>
    </fileSet>
  </fileSets>

  <dependencySets>
    <!-- The first copy of a class wins, in Maven's class path order, which Flink CDC depends on. -->
    <dependencySet>
      <outputDirectory>engine</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>io.cdcstream:*</include>
        <include>io.debezium:*</include>
        <include>org.apache.flink:flink-connector-*</include>
        <include>org.apache.kafka:connect-api</include>
        <include>org.apache.kafka:kafka-clients</include>
        <include>org.antlr:*</include>
        <include>com.fasterxml.jackson.core:*</include>
        <include>com.github.luben:zstd-jni</include>
        <include>com.mysql:*</include>
        <include>org.postgresql:*</include>
        <include>org.slf4j:slf4j-api</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>META-INF/services/**</exclude>
          <exclude>META-INF/versions/**</exclude>
          <exclude>META-INF/maven/**</exclude>
          <exclude>META-INF/MANIFEST.MF</exclude>
          <exclude>module-info.class</exclude>
          <!-- Debezium needs only the configuration and utility classes of Kafka's client. -->
          <exclude>org/apache/kafka/clients/**</exclude>
          <exclude>org/apache/kafka/common/message/**</exclude>
          <exclude>org/apache/kafka/common/requests/**</exclude>
          <exclude>io/debezium/ddl/parser/oracle/**</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
    <dependencySet>
      <outputDirectory>META-INF/licenses/${artifact.artifactId}</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.apache.flink:flink-connector-*</include>
        <include>org.apache.kafka:connect-api</include>
        <include>org.apache.kafka:kafka-clients</include>
        <include>com.fasterxml.jackson.core:*</include>
        <include>com.mysql:*</include>
        <include>org.postgresql:*</include>
        <include>org.slf4j:slf4j-api</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>**/*LICENSE*</include>
          <include>**/*NOTICE*</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
