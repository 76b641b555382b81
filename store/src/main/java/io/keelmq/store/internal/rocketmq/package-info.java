/** Reads and writes the files that keep a store compatible with RocketMQ. */
@NullMarked
package io.keelmq.store.internal.rocketmq;

import org.jspecify.annotations.NullMarked;
