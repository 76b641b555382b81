/** Implements the producer's buffering, queue selection, batching and retries. */
@NullMarked
package io.keelmq.client.internal.produce;

import org.jspecify.annotations.NullMarked;
