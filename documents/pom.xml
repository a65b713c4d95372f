<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcsink</groupId>
    <artifactId>cdcsink</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>documents</artifactId>
  <description>Joins tables into documents that follow every change to their parts.</description>

  <properties>
    <module.name>io.cdcsink.documents</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sdk-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>postgres-client</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
