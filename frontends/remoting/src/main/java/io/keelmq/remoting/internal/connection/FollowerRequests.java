package io.keelmq.remoting.internal.connection;

import io.keelmq.protocol.internal.RequestCode;
import java.util.Set;

/** Lists the requests that a follower serves: those of the name service, and the JSON API. */
final class FollowerRequests {
    private static final Set<Integer> CODES = Set.of(
            RequestCode.ROUTE,
            RequestCode.CLUSTER_INFO,
            RequestCode.TOPIC_NAMES,
            RequestCode.TOPICS_OF_CLUSTER,
            RequestCode.SYSTEM_TOPICS,
            RequestCode.PUT_KV_CONFIG,
            RequestCode.GET_KV_CONFIG,
            RequestCode.DELETE_KV_CONFIG,
            RequestCode.DELETE_ROUTE,
            RequestCode.REGISTER_BROKER,
            RequestCode.UNREGISTER_BROKER,
            RequestCode.BROKER_HEARTBEAT,
            RequestCode.COMPARE_VERSION,
            RequestCode.REPLICAS_OF_BROKER,
            RequestCode.WIPE_WRITE_PERMISSION,
            RequestCode.ADD_WRITE_PERMISSION,
            RequestCode.OPERATE);

    private FollowerRequests() {}

    static boolean contains(int code) {
        return CODES.contains(code);
    }
}
