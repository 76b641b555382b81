package io.keelmq.client.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.client.internal.connection.ClientException;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Brokers;
import io.keelmq.protocol.internal.ResponseCode;
import io.keelmq.protocol.internal.body.JsonBody;
import io.keelmq.protocol.internal.body.OperationRequest;
import java.io.IOException;
import java.util.Map;
import java.util.Set;

/** Calls a broker's operations API. Only KeelMQ has one. Any thread; calls block. */
public record OperationsClient(Brokers brokers) {
    /** A refusal's message is the broker's own. */
    public JSONObject call(BrokerEndpoint broker, String operation, Map<String, String> parameters) throws IOException {
        return Futures.await(brokers.ask(broker, new OperationRequest(operation, parameters).encode(), answer -> {
            if (answer.code() == ResponseCode.NOT_SUPPORTED) {
                throw new NotHereException(broker.name() + " cannot do this, as only KeelMQ can", true);
            }
            if (Set.of(ResponseCode.NO_SUCH_TOPIC, ResponseCode.NO_SUCH_GROUP, ResponseCode.NOT_FOUND)
                    .contains(answer.code())) {
                throw new NotHereException(String.valueOf(answer.remark()), false);
            }
            if (answer.code() != ResponseCode.SUCCESS) {
                throw new ClientException(String.valueOf(answer.remark()));
            }
            return JsonBody.decode(answer.body(), json -> json);
        }));
    }
}
