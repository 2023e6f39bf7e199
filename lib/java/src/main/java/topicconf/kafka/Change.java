package topicconf.kafka;

/** One topic's step from one config to the next. Where it does not exist, a snapshot holds the defaults. */
public final class Change {
  /** As topicconf_change in topicconf.h, in its order. */
  public enum Kind { INITIAL, CREATED, CHANGED, DELETED, INVALID }

  private final Kind kind;
  private final Snapshot before;
  private final Snapshot after;

  Change(Kind kind, Snapshot before, Snapshot after) {
    this.kind = kind;
    this.before = before;
    this.after = after;
  }

  public Kind kind() {
    return kind;
  }

  public Snapshot before() {
    return before;
  }

  public Snapshot after() {
    return after;
  }
}
