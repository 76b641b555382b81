/**
 * KeelMQ's Java SDK. It also works against Apache RocketMQ, wherever that has the feature.
 *
 * <p>Start from {@link io.keelmq.client.Producer}, {@link io.keelmq.client.PushConsumer},
 * {@link io.keelmq.client.PullConsumer}, {@link io.keelmq.client.PopConsumer} or {@link io.keelmq.client.Admin}. Each has
 * its own connections and threads, and must be closed. Failures are {@link io.keelmq.client.KeelException}s; a wrong
 * argument is an {@link java.lang.IllegalArgumentException}, and use after closing an
 * {@link java.lang.IllegalStateException}.
 *
 * <p>Later versions may add methods to interfaces that are not marked {@link java.lang.FunctionalInterface}. Nothing in
 * the {@code internal} packages is API.
 */
@NullMarked
package io.keelmq.client;

import org.jspecify.annotations.NullMarked;
