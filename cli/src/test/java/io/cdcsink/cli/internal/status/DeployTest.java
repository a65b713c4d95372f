package io.cdcsink.cli.internal.status;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcsink.CdcPipeline;
import io.cdcsink.RunningPipeline;
import io.cdcsink.cli.internal.run.RunCommand;
import io.cdcsink.pipelinefile.PipelineFile;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import picocli.CommandLine;

/** The Dockerfile, the manifests and the command agree. No container engine is involved. */
class DeployTest {
  private static final Path DEPLOY = Path.of("../deploy");
  private static final Path PIPELINE = DEPLOY.resolve("kubernetes/pipeline.yaml");
  private static final Duration COMMIT_AND_CLOSE = Duration.ofSeconds(11);

  private final JsonNode deployment = manifest("deployment.yaml");
  private final JsonNode kustomization = manifest("kustomization.yaml");
  private final JsonNode annotations = deployment.at("/spec/template/metadata/annotations");
  private final JsonNode pod = deployment.at("/spec/template/spec");
  private final JsonNode container = pod.at("/containers/0");
  private final List<String> command = List.of(Http.JSON.readValue(line("CMD"), String[].class));
  private final Map<String, String> environment =
      container.get("env").findValuesAsText("name").stream()
          .distinct()
          .collect(toMap(name -> name, name -> "secret"));

  DeployTest() throws IOException {}

  @Test
  void thePipelineFileLoadsAndItsVariablesComeFromSecrets() throws IOException {
    List<String> variables =
        Pattern.compile("\\$\\{(\\w+)")
            .matcher(Files.readString(PIPELINE))
            .results()
            .map(variable -> variable.group(1))
            .toList();

    assertThatCode(() -> PipelineFile.load(PIPELINE, environment)).doesNotThrowAnyException();
    assertThat(container.get("env"))
        .filteredOn(variable -> variable.at("/valueFrom/secretKeyRef").has("key"))
        .map(variable -> variable.get("name").asText())
        .isNotEmpty()
        .hasSameElementsAs(variables);
  }

  @Test
  void theCommandReadsTheMountedPipelineFile() {
    var run = new CommandLine(new RunCommand());
    assertThat(command.get(0)).isEqualTo(run.getCommandName());
    assertThatCode(() -> run.parseArgs(command.stream().skip(1).toArray(String[]::new)))
        .doesNotThrowAnyException();
    Path file = Path.of(command.get(1));
    JsonNode generator = kustomization.at("/configMapGenerator/0");

    assertThat(volumeAt(file.getParent().toString()).at("/configMap/name"))
        .isEqualTo(generator.get("name"));
    assertThat(file.getFileName()).hasToString(generator.at("/files/0").asText());
    assertThat(container.get("image")).isEqualTo(kustomization.at("/images/0/name"));
  }

  @Test
  void theServerListensOnEveryNetworkAtThePodsPort() throws IOException {
    int port = container.at("/ports/0/containerPort").asInt();

    assertThat(ListenAddress.parse(command.get(command.indexOf("--listen") + 1)))
        .isEqualTo(new ListenAddress.Exactly("0.0.0.0", port));
    assertThat(List.of(line("EXPOSE"), annotations.get("prometheus.io/port").asText()))
        .containsOnly(Integer.toString(port));
    assertThat(container.findValues("port")).hasSize(3).containsOnly(container.at("/ports/0/name"));
  }

  @Test
  void aHealthyPipelinePassesTheProbesAndIsScraped() throws Exception {
    var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    CdcPipeline pipeline =
        CdcPipeline.from(MemorySource.unbounded()).metrics(metrics).to(MemorySink.create());
    try (RunningPipeline running = pipeline.start();
        StatusServer server = StatusServer.at(ListenAddress.parse("0")).orElseThrow()) {
      server.serve(pipeline, running, metrics, text -> text);
      Program.patiently().until(() -> running.health().isUp());

      for (JsonNode path :
          List.of(
              container.at("/startupProbe/httpGet/path"),
              container.at("/livenessProbe/httpGet/path"),
              container.at("/readinessProbe/httpGet/path"),
              annotations.get("prometheus.io/path"))) {
        assertThat(Http.get(server.url() + path.asText().substring(1)).statusCode())
            .as(path.asText())
            .isEqualTo(200);
      }
    }
  }

  @Test
  void theGracePeriodOutlastsAStop() {
    Duration drain =
        PipelineFile.read(PIPELINE, environment).settings().required("shutdownTimeout").duration();

    assertThat(Duration.ofSeconds(pod.get("terminationGracePeriodSeconds").asLong()))
        .isGreaterThan(drain.plus(COMMIT_AND_CLOSE));
  }

  @Test
  void filesAreOnAVolumeThatOnlyOnePodUses() throws IOException {
    Path letters = Path.of(manifest("pipeline.yaml").at("/deadLetters/file").asText());

    assertThat(letters.getParent()).hasToString(line("WORKDIR"));
    assertThat(volumeAt(line("WORKDIR")).at("/persistentVolumeClaim/claimName"))
        .isEqualTo(manifest("volume.yaml").at("/metadata/name"));
    assertThat(volumeAt(line("ENV SQLITE_TMPDIR")).has("emptyDir")).isTrue();
    assertThat(deployment.at("/spec/replicas").asInt()).isOne();
    assertThat(deployment.at("/spec/strategy/type").asText()).isEqualTo("Recreate");
  }

  @Test
  void theImageAndThePodHaveOneUserWhoIsNotRoot() throws IOException {
    JsonNode security = pod.get("securityContext");

    assertThat(security.get("runAsUser").asInt()).isPositive();
    assertThat(line("USER")).isEqualTo(security.get("runAsUser") + ":" + security.get("fsGroup"));
  }

  private JsonNode volumeAt(String folder) {
    JsonNode mount = itemWith(container.get("volumeMounts"), "mountPath", folder);
    return itemWith(pod.get("volumes"), "name", mount.get("name").asText());
  }

  private static JsonNode itemWith(JsonNode list, String key, String value) {
    for (JsonNode item : list) {
      if (item.path(key).asText().equals(value)) {
        return item;
      }
    }
    throw new AssertionError("No item has " + key + ": " + value);
  }

  /** The rest of the Dockerfile's line that begins so. */
  private static String line(String start) throws IOException {
    return Files.readAllLines(DEPLOY.resolve("Dockerfile")).stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length() + 1))
        .findFirst()
        .orElseThrow();
  }

  private static JsonNode manifest(String name) throws IOException {
    Object yaml = new Yaml().load(Files.readString(DEPLOY.resolve("kubernetes").resolve(name)));
    return Http.JSON.valueToTree(yaml);
  }
}
