/** The files that exist for RocketMQ's sake, and the taking over of a store that it has written. */
@NullMarked
package io.keelmq.store.internal.rocketmq;

import org.jspecify.annotations.NullMarked;
