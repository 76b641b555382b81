/** Serves RocketMQ's remoting protocol: opens its ports, and builds its handlers. */
@NullMarked
package io.keelmq.remoting.internal;

import org.jspecify.annotations.NullMarked;
