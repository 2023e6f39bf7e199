package topicconf.kafka;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.utils.AppInfoParser;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One broker's guard, from its start until the broker stops. It waits for the broker, and watches its logs.
 */
final class GuardThread extends Thread {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);
  private static final long SEARCH_PAUSE_MS = 10;
  private static final long GOODBYE_MS = 5000;

  private final KafkaInternals broker;
  private final SharedAgent shared;
  private final Pointer agent;
  private final GuardFigures figures;
  private final LiveLogs logs;
  private final HostedLogs hosted;
  private final LiveBroker live;
  private final Pointer guard;
  private final Hooks hooks;
  private GuardedReads reads;
  private volatile Throwable requestsFailure;
  private volatile boolean stopping;

  private GuardThread(KafkaInternals broker, SharedAgent shared, boolean early) {
    super("topicconf-guard");
    setDaemon(true);
    this.broker = broker;
    this.shared = shared;
    agent = shared.agent().pointer();
    logs = new LiveLogs(broker);
    hosted = new HostedLogs(broker, logs, this::noteUnrest);
    live = new LiveBroker(broker, hosted);
    byte[] version = Native.bytes(AppInfoParser.getVersion());
    guard = new Pointer(agent.get(address -> Native.attach(address, live, logs, version, early)));
    figures = new GuardFigures(agent, guard);
    hooks = new Hooks(agent, guard);
  }

  /**
   * For the thread that starts the broker. When it returns, the broker can read no damage any more. {@code
   * early} means that no log has been loaded yet.
   */
  static GuardThread startGuarding(boolean early) throws ReflectiveOperationException {
    KafkaInternals broker = KafkaInternals.find();
    GuardThread thread = new GuardThread(broker, SharedAgent.forGuard(broker.properties()), early);
    try {
      GuardedReads reads = thread.hooks.guardReads(broker, thread::finish);
      thread.reads = reads;
      if (thread.enforces()) {
        reads.runBeforeRequests(thread::guardRequestsWhenReady);
      }
      thread.hooks.listen(thread.hosted);
      if (thread.guard.get(Native::keepsTrash)) {
        thread.logs.attach(thread.guard);
      }
      if (early && thread.enforces()) {
        reads.addToNextListing(Native.text(thread.agent.get(Native::topicsOnDisk)));
        broker.reloadDefaults(); // It has read them already.
      }
    } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
      thread.release();
      throw failure;
    }
    thread.start();
    return thread;
  }

  /** Throws, and so stops a start, if the logs were loaded in a way that would delete records. */
  void checkLoadedLogs() {
    try {
      if (broker.configManager() == null) { // So the broker is starting, and this thread is not yet watching.
        guard.run(Native::checkLoadedLogs);
      }
    } catch (ReflectiveOperationException | RuntimeException failure) {
      if (failure instanceof TopicconfException
          && ((TopicconfException) failure).code() == TopicconfException.Code.REFUSED) {
        finish();
        throw (TopicconfException) failure;
      }
      LOG.error("the topicconf guard could not check the loaded logs", failure);
    }
  }

  /** A starting broker reads ZooKeeper between making its config manager and taking its first request. */
  private void guardRequestsWhenReady() {
    synchronized (hooks) {
      try {
        if (broker.configManager() != null) {
          reads.runBeforeRequests(null);
          hooks.guardRequests(broker, reads);
        }
      } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
        requestsFailure = failure;
      }
    }
  }

  /** Kafka has closed the reporter. Unless the broker is stopping, metric.reporters has been changed. */
  void dismiss() {
    if (!stopping && !broker.isStopping()) {
      Guard.sayOff("it was taken out of metric.reporters");
    }
    finish();
  }

  private void finish() {
    stopping = true;
    noteUnrest();
    try {
      if (currentThread() != this) {
        join(GOODBYE_MS);
      }
    } catch (InterruptedException interrupted) {
      currentThread().interrupt();
    }
  }

  private void noteUnrest() {
    Hooks.ask(guard, address -> {
      Native.noteUnrest(address);
      return null;
    });
  }

  private boolean enforces() {
    return figures.getEnforcing() == 1;
  }

  @Override
  public void run() {
    MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = register(jmx);
    try {
      while (!stopping && broker.configManager() == null) {
        sleep(SEARCH_PAUSE_MS);
      }
      if (!stopping && enforces()) {
        hooks.guardChanges(broker, live);
        guardRequestsWhenReady();
      }
      if (requestsFailure != null) {
        throw requestsFailure;
      }
      while (!stopping) {
        guard.run(Native::watch);
      }
    } catch (Throwable failure) {
      Guard.sayOff(failure);
    } finally {
      unregister(jmx, name);
      release();
    }
  }

  private void release() {
    try {
      hooks.remove();
    } catch (IllegalAccessException failure) {
      LOG.error("the topicconf guard left its hooks in place, where they pass everything on", failure);
    }
    logs.detach();
    Native.detach(guard.take());
    shared.release();
  }

  /** Null if it fails, which is no reason to leave the logs unguarded. */
  private ObjectName register(MBeanServer jmx) {
    try {
      return jmx.registerMBean(figures, new ObjectName("topicconf:type=Guard,broker=" + figures.brokerId()))
          .getObjectName();
    } catch (JMException | RuntimeException failure) {
      LOG.warn("the topicconf guard offers no figures over JMX", failure);
      return null;
    }
  }

  private static void unregister(MBeanServer jmx, ObjectName name) {
    try {
      if (name != null) {
        jmx.unregisterMBean(name);
      }
    } catch (JMException failure) {
      LOG.warn("the topicconf guard left its name in JMX", failure);
    }
  }
}
