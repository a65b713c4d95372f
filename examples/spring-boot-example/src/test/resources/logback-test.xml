<?xml version="1.0" encoding="UTF-8"?>
<!-- The test kit's Kafka broker runs on this class path too, where Logback's default is DEBUG. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d %level %logger: %msg%n</pattern>
    </encoder>
  </appender>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
