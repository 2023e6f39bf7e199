package topicconf.kafka;

/** What a guard offers over JMX, as {@code topicconf:type=Guard,broker=ID}. Yes is 1, and no is 0. */
public interface GuardMXBean {
  /** Whether it mends and holds configs, and does not only observe. */
  long getEnforcing();

  /** Whether it has reached the broker's logs, and is watching them. */
  long getAttached();

  /** Whether its agent is known to be level with ZooKeeper. */
  long getInSync();

  /** Topics whose logs run another config than the one last read from ZooKeeper; -1 if it is not attached. */
  long getDifferingTopics();

  /** Topics whose config znode is unusable. */
  long getInvalidTopics();

  /** Configs that this guard has written back over damage. */
  long getRestores();

  /** What its trash holds. */
  long getTrashBytes();

  /** What its trash should still hold, and had no room for. */
  long getTrashDroppedBytes();

  /** Cuts and deletions that nobody has consented to, undone or accepted, and that are not past undoing. */
  long getRecentCuts();
}
