package io.cdcsink.check;

import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.SetupException;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * One result of a check.
 *
 * @param subject the part of the pipeline, such as "sink search"; a part leaves it empty
 * @param message the cause and the cure, with no secret and no row contents
 */
public record Finding(Kind kind, String subject, String message) {
  /** How much a finding matters. */
  public enum Kind {
    /** It would stop a run, or lose data on the way. */
    PROBLEM,
    /** Any other risk. */
    ADVICE,
    /** The check could not tell. */
    NOT_CHECKED
  }

  /** Something that would stop a run, or lose data on the way. */
  public static Finding problem(String message) {
    return new Finding(Kind.PROBLEM, "", message);
  }

  /** A risk with which the pipeline can run. */
  public static Finding advice(String message) {
    return new Finding(Kind.ADVICE, "", message);
  }

  /** Something that the check could not look at. */
  public static Finding notChecked(String message) {
    return new Finding(Kind.NOT_CHECKED, "", message);
  }

  /** A problem if the step fails as a wrong set-up or a bad change does. Other errors pass. */
  public static Flux<Finding> ifRefused(Mono<?> step) {
    return orRefusal(step.thenMany(Flux.empty()));
  }

  /** Like {@link #ifRefused}, for a step that has findings of its own. */
  public static Flux<Finding> orRefusal(Flux<Finding> step) {
    return step.onErrorResume(
        error -> error instanceof SetupException || error instanceof BadChangeException,
        error -> Mono.just(problem(String.valueOf(error.getMessage()))));
  }

  /** For checks that block, and hand over each finding. */
  public static Flux<Finding> blocking(Consumer<Consumer<Finding>> checks) {
    return Flux.<Finding>create(
            findings -> {
              checks.accept(findings::next);
              findings.complete();
            })
        .subscribeOn(Schedulers.boundedElastic(), false);
  }

  /** Runs one of a run's own checks, and hands over its refusal as a problem. */
  public static void attempt(Consumer<Finding> findings, Runnable step) {
    try {
      step.run();
    } catch (SetupException e) {
      findings.accept(problem(String.valueOf(e.getMessage())));
    }
  }

  /** This finding under a part's name. */
  public Finding about(String part) {
    return new Finding(kind, part, message);
  }

  /** Whether its kind is {@link Kind#PROBLEM}. */
  public boolean isProblem() {
    return kind == Kind.PROBLEM;
  }
}
