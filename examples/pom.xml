<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcsink</groupId>
    <artifactId>cdcsink</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>examples</artifactId>
  <description>Short programs to copy from, and the demo.</description>

  <properties>
    <module.name>io.cdcsink.examples</module.name>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sdk-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-elasticsearch</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>checkpoint-stores</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- For the demo's servers. In a program of your own, its scope is test. -->
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <!-- For the live demo's status page, which needs no more of the command than these. -->
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>cli</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>pipeline-file</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>operations</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>documents</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>launcher-class-path</id>
            <phase>package</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
