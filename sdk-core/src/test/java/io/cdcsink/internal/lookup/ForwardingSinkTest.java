package io.cdcsink.internal.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Test;

class ForwardingSinkTest {
  @Test
  void everyDefaultMethodOfSinkIsForwarded() {
    assertThat(ForwardingSink.class.getMethods())
        .isNotEmpty()
        .filteredOn(Method::isDefault)
        .isEmpty();
  }
}
