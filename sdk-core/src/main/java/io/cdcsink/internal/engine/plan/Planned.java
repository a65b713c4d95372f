package io.cdcsink.internal.engine.plan;

/** A pipeline. Through {@link Plan#of}, our own tools see its plan with no public method for it. */
public abstract class Planned {
  final Plan plan;

  protected Planned(Plan plan) {
    this.plan = plan;
  }
}
