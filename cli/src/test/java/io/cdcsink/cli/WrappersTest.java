package io.cdcsink.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A wrapper that inherits a default method hides the wrapped object's own, and still compiles. */
class WrappersTest {
  @ParameterizedTest
  @CsvSource({
    "internal.softdelete.SoftDeleteCopy, sink.Copy",
    "elasticsearch.ElasticsearchSink, search.internal.SearchSink",
    "opensearch.OpenSearchSink, search.internal.SearchSink"
  })
  void aWrapperOverridesEveryDefaultThatTheWrappedMayOverride(String wrapper, String wrapped)
      throws ClassNotFoundException {
    Class<?> inner = Class.forName("io.cdcsink." + wrapped);

    assertThat(defaultsOf(Class.forName("io.cdcsink." + wrapper)))
        .isSubsetOf(inner.isInterface() ? List.of() : defaultsOf(inner));
  }

  private static List<Method> defaultsOf(Class<?> type) {
    return Arrays.stream(type.getMethods()).filter(Method::isDefault).toList();
  }
}
