package io.cdcsink.testkit.server;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Elasticsearch keeps API keys in an index whose settings name three analysis components from a
 * module that the test distribution lacks. This plug-in gives those names harmless meanings.
 */
final class AnalysisStandIn {
  private static final String SOURCE =
      """
      import java.util.Map;
      import org.apache.lucene.analysis.TokenStream;
      import org.apache.lucene.analysis.standard.StandardTokenizer;
      import org.elasticsearch.index.analysis.*;
      import org.elasticsearch.indices.analysis.AnalysisModule.AnalysisProvider;
      import org.elasticsearch.plugins.*;

      public class StandIn extends Plugin implements AnalysisPlugin {
        record Unchanged(String name) implements TokenFilterFactory {
          public TokenStream create(TokenStream tokens) { return tokens; }
        }

        public Map<String, AnalysisProvider<TokenFilterFactory>> getTokenFilters() {
          AnalysisProvider<TokenFilterFactory> same = (i, e, name, s) -> new Unchanged(name);
          return Map.of("pattern_capture", same, "unique", same);
        }

        public Map<String, AnalysisProvider<TokenizerFactory>> getTokenizers() {
          return Map.of("uax_url_email",
              (i, e, name, s) -> TokenizerFactory.newFactory(name, StandardTokenizer::new));
        }
      }
      """;

  private AnalysisStandIn() {}

  static void install(Path home) throws IOException {
    Path plugin = Files.createDirectories(home.resolve("plugins/stand-in"));
    Path build = Files.createDirectory(home.resolve("stand-in"));
    Files.writeString(build.resolve("StandIn.java"), SOURCE);
    ServerProcess.run(
        build,
        List.of(
            Workspace.jdkTool("javac"),
            "-proc:none",
            "--release",
            "17",
            "-cp",
            home.resolve("lib") + File.separator + "*",
            "-d",
            "classes",
            "StandIn.java"));
    ServerProcess.run(
        build,
        List.of(
            Workspace.jdkTool("jar"),
            "cf",
            plugin.resolve("stand-in.jar").toString(),
            "-C",
            "classes",
            "."));
    Files.write(
        plugin.resolve("plugin-descriptor.properties"),
        List.of(
            "name=stand-in",
            "description=Names that the security index needs",
            "version=1",
            "classname=StandIn",
            "java.version=17",
            "elasticsearch.version=" + ElasticsearchServer.VERSION));
  }
}
