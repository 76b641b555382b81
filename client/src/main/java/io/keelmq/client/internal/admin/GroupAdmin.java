package io.keelmq.client.internal.admin;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.ConfigTable;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.NameList;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.protocol.internal.request.ConsumerGroupRequest;
import io.keelmq.protocol.internal.request.DeleteGroupRequest;
import io.keelmq.protocol.internal.request.ResetOffsetsRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Sends one broker the SDK's requests to list, create, reset and delete consumer groups. Thread-safe; calls without a
 * future block.
 */
public record GroupAdmin(BrokerClient brokers) {
    /** Returns them ordered by name. */
    public Set<String> list(BrokerEndpoint broker) throws IOException {
        return Futures.await(brokers.call(
                broker,
                Frame.request(RequestCode.ALL_GROUPS),
                response -> ConfigTable.GROUPS
                        .decode(BrokerClient.requireSuccess("list the groups of " + broker.name(), response)
                                .body())
                        .keySet()));
    }

    public void create(BrokerEndpoint broker, String group) throws IOException {
        Frame request = Frame.request(RequestCode.PUT_GROUP).body(JsonBody.encode(Map.of("groupName", group)));
        Futures.await(brokers.callExpectingSuccess(broker, "create group " + group + " on " + broker.name(), request));
    }

    public void delete(BrokerEndpoint broker, String group) throws IOException {
        Futures.await(brokers.callExpectingSuccess(
                broker,
                "delete group " + group + " on " + broker.name(),
                new DeleteGroupRequest(group, true).encode()));
    }

    /** Returns the members' client ids, sorted. */
    public List<String> members(BrokerEndpoint broker, String group) throws IOException {
        return Futures.await(brokers.call(
                broker,
                new ConsumerGroupRequest(group).encode(RequestCode.GROUP_MEMBERS),
                response -> response.code() == ResponseCode.SYSTEM_ERROR // brokers report an empty group with this code
                        ? List.of()
                        : NameList.CLIENT_IDS
                                .decode(BrokerClient.requireSuccess("list the members of group " + group, response)
                                        .body())
                                .stream()
                                .distinct()
                                .sorted()
                                .toList()));
    }

    public CompletableFuture<Frame> reset(String group, TopicQueue queue, long offset) {
        return brokers.callExpectingSuccess(
                queue.broker(),
                "reset group " + group + " in " + queue,
                new ResetOffsetsRequest(group, queue.topic(), queue.id(), offset, 0).encode());
    }
}
