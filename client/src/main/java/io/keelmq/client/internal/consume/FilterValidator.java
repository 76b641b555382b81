package io.keelmq.client.internal.consume;

import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerClient;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.NameServiceClient;
import io.keelmq.client.internal.route.Route;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import java.io.IOException;
import java.util.List;

/**
 * Asks a broker whether a SQL92 filter parses, before a consumer uses it. RocketMQ would treat an invalid condition as no
 * filter at all.
 */
public record FilterValidator(NameServiceClient nameService, BrokerClient brokers, String clientId, String group) {
    /** Blocks, and throws if the broker rejects the filter. */
    public void validate(String topic, MessageFilter filter) throws IOException {
        if (filter.isSql()) {
            List<BrokerEndpoint> holders =
                    nameService.route(topic).map(Route::brokers).orElse(List.of());
            BrokerEndpoint broker = (holders.isEmpty() ? nameService.brokers() : holders).get(0);
            Futures.await(brokers.callExpectingSuccess(
                    broker,
                    "filter topic " + topic,
                    SubscriptionJson.encodeCheck(filter.toSubscription(topic, 0), clientId, group)));
        }
    }
}
