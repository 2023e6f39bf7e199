package topicconf.kafka;

/** Reads each figure as JMX asks for it. */
final class GuardFigures implements GuardMXBean {
  private final Pointer agent;
  private final Pointer guard;

  GuardFigures(Pointer agent, Pointer guard) {
    this.agent = agent;
    this.guard = guard;
  }

  @Override
  public long getEnforcing() {
    return agent.get(Native::figures)[0];
  }

  @Override
  public long getAttached() {
    return agent.get(Native::figures)[1];
  }

  @Override
  public long getInSync() {
    return agent.get(Native::figures)[2];
  }

  @Override
  public long getDifferingTopics() {
    return agent.get(Native::figures)[3];
  }

  @Override
  public long getInvalidTopics() {
    return agent.get(Native::figures)[4];
  }

  @Override
  public long getRestores() {
    return agent.get(Native::figures)[5];
  }

  @Override
  public long getTrashBytes() {
    return guard.get(Native::trashBytes);
  }

  @Override
  public long getTrashDroppedBytes() {
    return agent.get(Native::figures)[8];
  }

  @Override
  public long getRecentCuts() {
    return agent.get(Native::figures)[7];
  }

  long brokerId() {
    return agent.get(Native::figures)[6];
  }
}
