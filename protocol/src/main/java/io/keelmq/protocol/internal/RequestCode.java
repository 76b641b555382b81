package io.keelmq.protocol.internal;

/** Lists the remoting protocol's request codes that KeelMQ sends or serves. */
public final class RequestCode {
    public static final int SEND_LONG_NAMES = 10;
    public static final int PULL = 11;
    public static final int QUERY_BY_KEY = 12;
    public static final int QUERY_OFFSET = 14;
    public static final int COMMIT_OFFSET = 15;
    public static final int PUT_TOPIC = 17;
    public static final int ALL_TOPICS = 21;
    public static final int OFFSET_AT_TIME = 29;
    public static final int MAX_OFFSET = 30;
    public static final int MIN_OFFSET = 31;
    public static final int EARLIEST_STORE_TIME = 32;
    public static final int VIEW_MESSAGE = 33;
    public static final int HEARTBEAT = 34;
    public static final int UNREGISTER = 35;
    public static final int SEND_BACK = 36;
    public static final int END_TRANSACTION = 37;
    public static final int GROUP_MEMBERS = 38;
    /** From the broker to a producer, one-way. */
    public static final int CHECK_TRANSACTION = 39;

    /** From the broker to a consumer, one-way. */
    public static final int MEMBERS_CHANGED = 40;

    public static final int LOCK_QUEUES = 41;
    public static final int UNLOCK_QUEUES = 42;
    public static final int CHECK_SUBSCRIPTION = 46;
    public static final int REGISTER_BROKER = 103;
    public static final int UNREGISTER_BROKER = 104;
    public static final int ROUTE = 105;
    public static final int CLUSTER_INFO = 106;
    public static final int PUT_GROUP = 200;
    public static final int ALL_GROUPS = 201;
    public static final int TOPIC_NAMES = 206;
    public static final int DELETE_GROUP = 207;
    public static final int DELETE_TOPIC = 215;
    public static final int DELETE_ROUTE = 216;
    public static final int RESET_OFFSETS = 222;
    public static final int SEND = 310;
    public static final int SEND_BATCH = 320;
    public static final int COMPARE_VERSION = 322;
    public static final int SEND_REPLY_LONG_NAMES = 324;
    public static final int SEND_REPLY = 325;

    /** From the broker to a producer. */
    public static final int PUSH_REPLY = 326;

    public static final int TOPIC_CONFIG = 351;
    public static final int GROUP_CONFIG = 352;
    public static final int GROUP_FORBIDDEN = 353;
    public static final int LITE_PULL = 361;
    public static final int RECALL = 370;
    public static final int ASSIGNMENT = 400;
    public static final int SET_REQUEST_MODE = 401;
    public static final int REPLICAS_OF_BROKER = 901;
    public static final int BROKER_HEARTBEAT = 904;
    public static final int POP = 200_050;
    public static final int ACK = 200_051;
    public static final int CHANGE_INVISIBLE_TIME = 200_053;
    public static final int BATCH_ACK = 200_151;

    // These are used only by RocketMQ's mqadmin.
    public static final int SET_BROKER_CONFIG = 25;
    public static final int BROKER_CONFIG = 26;
    public static final int BROKER_RUNTIME = 28;
    public static final int PUT_KV_CONFIG = 100;
    public static final int GET_KV_CONFIG = 101;
    public static final int DELETE_KV_CONFIG = 102;
    public static final int TOPIC_OFFSETS = 202;
    public static final int CONSUMERS = 203;
    public static final int PRODUCERS = 204;
    public static final int WIPE_WRITE_PERMISSION = 205;
    public static final int GROUP_PROGRESS = 208;
    /** From the broker to a consumer. */
    public static final int OFFSETS_OF_CLIENT = 221;

    public static final int OFFSETS_OF_MEMBERS = 223;
    public static final int TOPICS_OF_CLUSTER = 224;
    public static final int GROUPS_OF_TOPIC = 300;
    public static final int SYSTEM_TOPICS = 304;
    public static final int SYSTEM_TOPICS_OF_BROKER = 305;
    public static final int CLEAN_QUEUES = 306;
    public static final int RUNNING_INFO = 307;
    public static final int CONSUME_DIRECTLY = 309;
    public static final int STATISTICS = 315;
    public static final int QUEUE_ENTRIES = 321;
    public static final int ADD_WRITE_PERMISSION = 327;
    public static final int DELETE_EXPIRED_LOG = 329;
    public static final int TOPICS_OF_GROUP = 343;
    public static final int SUBSCRIPTION_OF_GROUP = 345;

    // These are KeelMQ's extensions. They fit the 16 bits of the binary header.
    public static final int PURGE_TOPIC = 9001;
    public static final int OPEN_TRANSACTIONS = 9002;
    public static final int DECIDE_TRANSACTION = 9003;
    public static final int OPERATE = 9004;

    /** From the broker, one-way. The remark says why the broker is closing the connection. */
    public static final int CLOSING = 9005;

    public static final int KEY_QUEUES = 9006;

    private RequestCode() {}

    /**
     * Returns whether this is one of RocketMQ 4's or 5's requests for managing users and ACLs, which KeelMQ does not
     * serve.
     */
    public static boolean managesUsers(int code) {
        return (code >= 50 && code <= 54) || (code >= 3001 && code <= 3010);
    }
}
