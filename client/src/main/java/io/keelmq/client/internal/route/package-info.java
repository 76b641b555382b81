/** Finds brokers and queues through the name service, and sends requests to a broker's current leader. */
@NullMarked
package io.keelmq.client.internal.route;

import org.jspecify.annotations.NullMarked;
