package io.cdcsink.spring;

import io.cdcsink.CdcPipeline;
import io.cdcsink.elasticsearch.ElasticsearchSink;
import io.cdcsink.kafka.KafkaSource;
import io.cdcsink.postgres.PostgresSink;
import io.cdcsink.redis.RedisSink;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Keeps three copies of the shop's tables for as long as the application runs. */
@SpringBootApplication
@EnableConfigurationProperties(ShopApplication.Shop.class)
public class ShopApplication {

  @ConfigurationProperties("shop")
  record Shop(
      String kafka,
      String topics,
      String group,
      String elasticsearch,
      String postgres,
      String redis) {}

  public static void main(String[] args) {
    SpringApplication.run(ShopApplication.class, args);
  }

  @Bean
  ManagedPipeline copies(Shop shop, MeterRegistry registry) {
    var source =
        KafkaSource.builder()
            .bootstrapServers(shop.kafka())
            .groupId(shop.group())
            .topics(shop.topics().split(",", -1))
            .build();
    return new ManagedPipeline(
        CdcPipeline.from(source)
            .metrics(registry)
            .dedupe()
            .to(
                ElasticsearchSink.builder(shop.elasticsearch()).build(),
                PostgresSink.builder(shop.postgres()).sameTypesAsSource().build(),
                RedisSink.builder(shop.redis()).build()));
  }
}
