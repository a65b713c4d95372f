<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdcsink</groupId>
    <artifactId>cdcsink</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>benchmarks</artifactId>
  <description>What bin/benchmark runs. Not published.</description>

  <properties>
    <module.name>io.cdcsink.benchmarks</module.name>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.install.skip>true</maven.install.skip>
    <jmh.version>1.37</jmh.version>
    <errorprone.args>-Xplugin:ErrorProne -XepExcludedPaths:.*/generated-sources/.*</errorprone.args>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-elasticsearch</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-opensearch</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-iceberg</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>sink-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.cdcsink</groupId>
      <artifactId>documents</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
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
