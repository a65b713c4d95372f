<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcsink</groupId>
    <artifactId>cdcsink</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>sink-kafka</artifactId>
  <description>Publishes changes to compacted Kafka topics, and routes outbox tables.</description>

  <properties>
    <module.name>io.cdcsink.kafka.sink</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sdk-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>operations</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>pipeline-file</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>source-database</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
