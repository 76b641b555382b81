package io.keelmq.client.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.connection.NotFoundException;
import io.keelmq.client.internal.connection.UnsupportedException;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.OperationRequest;
import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** Calls a broker's JSON API over the remoting protocol. KeelMQ only. Thread-safe; calls block. */
public record OperationsClient(BrokerClient brokers) {
    /** Returns the response's JSON. An error's message is the broker's remark, unchanged. */
    public String call(BrokerEndpoint broker, String operation, Map<String, String> parameters) throws IOException {
        return Futures.await(brokers.call(broker, new OperationRequest(operation, parameters).encode(), response -> {
            if (response.code() == ResponseCode.NOT_SUPPORTED) {
                throw new UnsupportedException(broker.name() + " does not support this operation, which needs KeelMQ");
            }
            if (Set.of(ResponseCode.NO_SUCH_TOPIC, ResponseCode.NO_SUCH_GROUP, ResponseCode.NOT_FOUND)
                    .contains(response.code())) {
                throw new NotFoundException(String.valueOf(response.remark()));
            }
            if (response.code() != ResponseCode.SUCCESS) {
                throw new ClientException(String.valueOf(response.remark()));
            }
            return new String(response.body(), UTF_8);
        }));
    }
}
