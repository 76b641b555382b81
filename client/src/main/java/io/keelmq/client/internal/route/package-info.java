/** Finding brokers and queues, and asking them. */
@NullMarked
package io.keelmq.client.internal.route;

import org.jspecify.annotations.NullMarked;
