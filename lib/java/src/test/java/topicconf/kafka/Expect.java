package topicconf.kafka;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Assertions. A failed one ends the scenario with a stack trace. */
final class Expect {
  private Expect() {}

  static void equal(Object actual, Object expected) {
    if (!Objects.equals(actual, expected)) {
      throw new AssertionError(actual + " is not " + expected);
    }
  }

  static <T extends RuntimeException> T thrown(Class<T> type, Runnable call) {
    try {
      call.run();
    } catch (RuntimeException failure) {
      if (!type.isInstance(failure)) {
        throw failure;
      }
      return type.cast(failure);
    }
    throw new AssertionError("no " + type.getName() + " was thrown");
  }

  static void fails(TopicconfException.Code code, Runnable call) {
    equal(thrown(TopicconfException.class, call).code(), code);
  }

  static void eventually(BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("it did not happen in time");
      }
      LockSupport.parkNanos(100_000);
    }
  }
}
