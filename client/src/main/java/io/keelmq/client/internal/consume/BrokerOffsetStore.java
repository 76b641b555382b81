package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.ErrorResponseException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.pull.OffsetClient;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.TopicQueue;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.request.GroupConfigRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Loads and commits a consumer group's offsets on the brokers. Thread-safe. */
public record BrokerOffsetStore(BrokerClient brokers, String group) implements OffsetStore {
    @Override
    public List<OptionalLong> load(List<TopicQueue> queues) throws IOException {
        OffsetClient offsets = new OffsetClient(brokers);
        return Futures.awaitEach(queues, queue -> offsets.committed(group, queue));
    }

    @Override
    public void store(Map<TopicQueue, Long> offsets) throws IOException {
        try {
            commit(offsets);
        } catch (ErrorResponseException e) {
            if (e.code() != ResponseCode.NO_SUCH_GROUP) {
                throw e;
            }
            // A commit does not auto-create the group, but a request for the group's settings does, if the broker
            // allows it.
            Futures.awaitEach(
                    offsets.keySet().stream().map(TopicQueue::broker).distinct().toList(),
                    broker -> brokers.callExpectingSuccess(
                            broker, "use group " + group, new GroupConfigRequest(group).encode()));
            commit(offsets);
        }
    }

    private void commit(Map<TopicQueue, Long> offsets) throws IOException {
        OffsetClient client = new OffsetClient(brokers);
        Futures.awaitEach(
                List.copyOf(offsets.entrySet()), offset -> client.commit(group, offset.getKey(), offset.getValue()));
    }
}
