package io.keelmq.client.internal.consume;

import io.keelmq.client.Filter;
import io.keelmq.client.internal.Client;
import io.keelmq.client.internal.connection.Futures;
import io.keelmq.client.internal.route.BrokerEndpoint;
import io.keelmq.client.internal.route.Route;
import io.keelmq.common.internal.model.Subscription;
import io.keelmq.protocol.internal.body.SubscriptionJson;
import java.io.IOException;
import java.util.List;

/** Filters in the protocol's terms. */
public final class Subscriptions {
    private Subscriptions() {}

    public static Subscription of(String topic, Filter filter, long version) {
        return new Subscription(
                topic, filter.expression(), filter.isSql() ? Subscription.SQL : Subscription.TAG, version);
    }

    /** RocketMQ would serve a condition that it cannot parse as if there were none. Blocks. */
    public static void check(Client client, String group, String topic, Filter filter) throws IOException {
        if (filter.isSql()) {
            List<BrokerEndpoint> holders =
                    client.nameService().route(topic).map(Route::brokers).orElse(List.of());
            BrokerEndpoint broker = (holders.isEmpty() ? client.nameService().brokers() : holders).get(0);
            Futures.await(client.brokers()
                    .require(
                            broker,
                            "filter topic " + topic,
                            SubscriptionJson.encodeCheck(of(topic, filter, 0), client.id(), group)));
        }
    }
}
