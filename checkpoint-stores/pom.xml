<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcsink</groupId>
    <artifactId>cdcsink</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>checkpoint-stores</artifactId>
  <description>Keeps checkpoints in a file, in Redis or in PostgreSQL.</description>

  <properties>
    <module.name>io.cdcsink.stores</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sdk-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>redis-client</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>postgres-client</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-redis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
