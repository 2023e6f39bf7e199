package topicconf.kafka;

/** A failure, with a code for programs. Its message gives the cause and the remedy. */
public final class TopicconfException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The failures of topicconf_code in topicconf.h, in its order. */
  public enum Code {
    INVALID_ARGUMENT,
    NOT_FOUND,
    WRONG_TYPE,
    SHORT_BUFFER,
    UNAVAILABLE,
    PERMISSION_DENIED,
    WRONG_CLUSTER,
    BAD_DATA,
    REFUSED,
    POLICY_VIOLATION,
    INTERNAL
  }

  private final Code code;

  TopicconfException(Code code, String message) {
    super(message);
    this.code = code;
  }

  public Code code() {
    return code;
  }
}
