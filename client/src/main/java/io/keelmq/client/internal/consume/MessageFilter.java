package io.keelmq.client.internal.consume;

import io.keelmq.common.internal.model.Subscription;

/** Holds a consumer's tag expression or SQL92 condition. */
public record MessageFilter(String expression, boolean isSql) {
    public static final MessageFilter ALL = new MessageFilter(Subscription.ALL, false);

    public Subscription toSubscription(String topic, long version) {
        return new Subscription(topic, expression, isSql ? Subscription.SQL : Subscription.TAG, version);
    }
}
