package io.keelmq.broker.internal;

import io.keelmq.broker.internal.network.Caller;
import io.keelmq.broker.internal.network.Gate;
import io.keelmq.broker.internal.network.Request;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.replication.internal.ReplicaSet;
import java.util.Set;

/** Lets a follower serve as a name server and answer operators, and nothing else. */
record FollowerGate(Gate users, ReplicaSet group) implements Gate {
    private static final Set<Integer> ANY_NODE = Set.of(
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

    @Override
    public Caller identify(Request request) {
        return users.identify(request);
    }

    @Override
    public void authorize(Request request) {
        if (!group.isLeader() && !ANY_NODE.contains(request.frame().code())) {
            throw request.connection().turnAway(ResponseCode.SERVICE_NOT_AVAILABLE, group.unavailableReason());
        }
        users.authorize(request);
    }
}
