/**
 * Provides KeelMQ's Java SDK. It also works with Apache RocketMQ brokers, for the features that those have.
 *
 * <p>Start with {@link io.keelmq.client.Producer}, {@link io.keelmq.client.PushConsumer}, {@link
 * io.keelmq.client.PullConsumer}, {@link io.keelmq.client.PopConsumer} or {@link io.keelmq.client.Admin}. Each has its
 * own connections and threads, and must be closed. A failed operation throws {@link io.keelmq.client.KeelException}, an
 * invalid argument {@link java.lang.IllegalArgumentException}, and use after close {@link
 * java.lang.IllegalStateException}.
 *
 * <p>Later versions may add methods to interfaces that are not marked {@link java.lang.FunctionalInterface}. The {@code
 * internal} packages are not API.
 */
@NullMarked
package io.keelmq.client;

import org.jspecify.annotations.NullMarked;
