package io.cdcsink.simulation;

import java.util.PriorityQueue;

/** Virtual time, in milliseconds. Tasks run one at a time, by time and then in order of arrival. */
public final class Clock {
  private final PriorityQueue<Task> tasks = new PriorityQueue<>();
  private long now;
  private long arrivals;

  private record Task(long time, long arrival, Runnable action) implements Comparable<Task> {
    @Override
    public int compareTo(Task other) {
      return time != other.time
          ? Long.compare(time, other.time)
          : Long.compare(arrival, other.arrival);
    }
  }

  public long now() {
    return now;
  }

  public void after(long delay, Runnable action) {
    tasks.add(new Task(now + delay, arrivals++, action));
  }

  /** Runs the next task, if there is one by the deadline. */
  boolean step(long deadline) {
    if (tasks.isEmpty() || tasks.element().time > deadline) {
      now = deadline;
      return false;
    }
    Task next = tasks.remove();
    now = next.time;
    next.action.run();
    return true;
  }
}
