package io.keelmq.protocol.internal;

/** Lists the remoting protocol's response codes. A response's remark explains a failure. */
public final class ResponseCode {
    public static final int SUCCESS = 0;
    public static final int SYSTEM_ERROR = 1;
    public static final int SYSTEM_BUSY = 2;
    public static final int NOT_SUPPORTED = 3;
    /** The message is stored, but the flush timed out. The response has the fields of a success. */
    public static final int FLUSH_TIMEOUT = 10;

    public static final int REPLICA_NOT_AVAILABLE = 11;
    public static final int REPLICA_TIMEOUT = 12;
    public static final int MESSAGE_ILLEGAL = 13;
    public static final int SERVICE_NOT_AVAILABLE = 14;
    public static final int NO_PERMISSION = 16;
    public static final int NO_SUCH_TOPIC = 17;
    public static final int PULL_AT_END = 19;
    public static final int PULL_NO_MATCH = 20;
    public static final int PULL_OFFSET_MOVED = 21;
    public static final int NOT_FOUND = 22;
    public static final int BAD_SUBSCRIPTION = 23;
    public static final int NO_SUCH_SUBSCRIPTION = 24;
    public static final int SUBSCRIPTION_NOT_LATEST = 25;
    public static final int NO_SUCH_GROUP = 26;
    public static final int INVALID_PARAMETER = 29;
    public static final int CONSUMER_NOT_ONLINE = 206;
    public static final int NO_MESSAGE = 208;
    public static final int TOO_MANY_POPS = 209;
    public static final int POP_TIMEOUT = 210;
    public static final int ILLEGAL_OPERATION = 604;

    private ResponseCode() {}
}
