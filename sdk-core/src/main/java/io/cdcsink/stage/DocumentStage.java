package io.cdcsink.stage;

/**
 * A pipeline's joined documents, as {@code Documents.builder()} in the module {@code documents}
 * builds them. Not for you to implement.
 */
public interface DocumentStage {}
