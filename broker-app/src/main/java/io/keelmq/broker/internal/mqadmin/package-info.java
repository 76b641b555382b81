/** The requests that only RocketMQ's admin tool and dashboard make. */
@NullMarked
package io.keelmq.broker.internal.mqadmin;

import org.jspecify.annotations.NullMarked;
