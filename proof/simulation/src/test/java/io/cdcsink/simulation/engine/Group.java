package io.cdcsink.simulation.engine;

import java.util.ArrayList;
import java.util.List;

/** The consumer group's coordinator: who owns each partition. A member may believe otherwise. */
final class Group {
  final Checkpoints offsets;
  private final World world;
  private final List<Member> members = new ArrayList<>();
  private final Grant[] grants;
  private int generation;

  /** One term of ownership. */
  record Grant(int partition, Member owner, int generation) {}

  Group(World world) {
    this.world = world;
    offsets = new Checkpoints(world, "group");
    grants = new Grant[world.settings.partitions()];
  }

  boolean isCurrent(Grant grant) {
    return grant.equals(grants[grant.partition]);
  }

  List<Grant> grantsOf(Member member) {
    List<Grant> owned = new ArrayList<>();
    for (Grant grant : grants) {
      if (grant != null && grant.owner == member) {
        owned.add(grant);
      }
    }
    return owned;
  }

  void join(Member member) {
    members.add(member);
    for (int partition = 0; partition < grants.length; partition++) {
      if (grants[partition] == null) {
        grant(partition);
      }
    }
    if (members.size() > 1 && !world.faults.haveEnded()) {
      rebalance();
    }
  }

  void leave(Member member) {
    members.remove(member);
    grantsOf(member).forEach(this::moveOn);
  }

  /** Asks a member for some of its partitions, and hands them on once it has let go. */
  void rebalance() {
    if (!members.isEmpty()) {
      Member member = world.chance.oneOf(members);
      member.giveUp(grantsOf(member).stream().filter(grant -> world.chance.percent(70)).toList());
    }
  }

  /** Hands a member's partitions on at once. It goes on reading and writing until it finds out. */
  void expel(Member member) {
    grantsOf(member).forEach(this::moveOn);
    member.findOutSoon();
  }

  void moveOn(Grant grant) {
    if (isCurrent(grant)) {
      grant(grant.partition);
    }
  }

  private void grant(int partition) {
    Member owner = members.isEmpty() ? null : world.chance.oneOf(members);
    grants[partition] = owner == null ? null : new Grant(partition, owner, ++generation);
    world.simulation.note(() -> Log.name(partition) + " goes to " + owner);
    wakeAll();
  }

  void wakeAll() {
    members.forEach(Member::wake);
  }
}
