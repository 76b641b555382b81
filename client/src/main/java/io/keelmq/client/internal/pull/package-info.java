/** Sends the requests that read queues and that query and commit offsets. */
@NullMarked
package io.keelmq.client.internal.pull;

import org.jspecify.annotations.NullMarked;
